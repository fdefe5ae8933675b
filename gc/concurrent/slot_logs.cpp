#include "gc/concurrent/slot_logs.h"

namespace moka::gc {
namespace {

constexpr size_t kSlotsInBlock = 1024;

}  // namespace

void SlotLogs::add(std::span<const LoggedSlot> slots) {
  if (slots.empty()) return;
  std::lock_guard lock(mutex_);
  for (LoggedSlot slot : slots) {
    if (hasOverflowed(slot.target())) continue;
    Log& log = logs_[slot.target()];
    size_t size = log.size.load(std::memory_order_relaxed);
    if (size % kSlotsInBlock == 0) log.blocks.emplace_back().reserve(kSlotsInBlock);
    log.blocks.back().push_back(slot);
    log.size.store(size + 1, std::memory_order_relaxed);
  }
}

std::vector<SlotBlock> SlotLogs::take(Rank rank) {
  logs_[rank].size = 0;
  return std::exchange(logs_[rank].blocks, {});
}

}  // namespace moka::gc
