#include "runtime/thread/identity_hash.h"

#include "runtime/base/flags.h"
#include "runtime/thread/biased_locking.h"

namespace moka {
namespace {

constexpr uint32_t kStoredMask = UINT32_MAX >> mark::kHashShift;

// Turns a counter into 25 bits that look random. Each step is reversible, so this is a permutation, and a thread uses
// every value before it repeats one.
uint32_t scramble(uint32_t count) {
  for (uint32_t odd : {0x9e3779b9U, 0x85ebca6bU}) {
    count = count * odd & kStoredMask;
    count ^= count >> 13;
  }
  return count;
}

// The values of -XX:hashCode that ask for particular hashes.
constexpr flags::Int kAllOnes = 2;
constexpr flags::Int kCountingUp = 3;

}  // namespace

uint32_t drawHashBits(uint32_t& count) {
  static std::atomic<uint32_t> drawn = 0;
  if (flags::hashCode == kAllOnes) return 1;
  while (true) {
    uint32_t bits = flags::hashCode == kCountingUp ? ++drawn & kStoredMask : scramble(count++);
    if (bits != 0 && bits < mark::kFirstTicket) return bits;
  }
}

int32_t hashSpread() { return flags::hashCode == kAllOnes || flags::hashCode == kCountingUp ? 1 : 0x2c1b3c6d; }

int32_t identityHash(Thread& self, Object* object) {
  uint32_t word = object->mark.load(std::memory_order_relaxed);
  while (word >> mark::kHashShift == 0) {
    uint32_t hashed = word | drawHashBits(self.hashCount) << mark::kHashShift;
    if (object->mark.compare_exchange_weak(word, hashed)) word = hashed;
  }
  if (mark::isBiased(word)) [[unlikely]] {
    biased_locking::revoke(self.stack.lockStack, object);
    word = object->mark;
  }
  return static_cast<int32_t>((word >> mark::kHashShift) * hashSpread() & INT32_MAX);
}

}  // namespace moka
