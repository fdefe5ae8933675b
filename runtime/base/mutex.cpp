#include "runtime/base/mutex.h"

#include <fmt/format.h>

#include <bit>

#include "runtime/base/rules.h"

namespace moka {
namespace {

constexpr const char* kRankNames[] = {
#define X(name) #name,
    MOKA_LOCK_RANKS(X)
#undef X
};

// A bit for the rank of each mutex that this thread holds.
thread_local uint32_t heldRanks = 0;
static_assert(std::size(kRankNames) <= 32);

uint32_t bitOf(LockRank rank) { return uint32_t{1} << static_cast<int>(rank); }
const char* innermostHeld() { return kRankNames[std::bit_width(heldRanks) - 1]; }

}  // namespace

void Mutex::noteLocking() const {
  if (heldRanks >= bitOf(rank_)) {
    ruleBroken(fmt::format("a mutex of rank {} is taken while one of rank {} is held",
                           kRankNames[static_cast<int>(rank_)], innermostHeld()));
  }
  heldRanks |= bitOf(rank_);
}

void Mutex::noteUnlocking() const { heldRanks &= ~bitOf(rank_); }

void Mutex::checkNoneHeldAtSafepoint() {
  if (heldRanks > bitOf(LockRank::ThreadList)) {
    ruleBroken(fmt::format("a safepoint may come while a mutex of rank {} is held", innermostHeld()));
  }
}

}  // namespace moka
