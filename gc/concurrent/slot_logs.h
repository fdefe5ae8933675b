// For the young regions and for each batch, the slots outside them that may refer into them. A pause that empties those
// regions reads their log instead of the rest of the heap.
//
// A slot may be listed more than once, and may refer elsewhere by now. But its memory is never freed while it is
// listed: its object is of a higher rank, and is marked before any sweep that could free it.
#pragma once

#include <array>

#include "gc/concurrent/regions.h"

namespace moka::gc {

// The address of a slot in the heap or in a RootSet, with the rank that it refers to.
class LoggedSlot {
 public:
  static LoggedSlot inHeap(const void* slot, Rank target) { return {reinterpret_cast<uintptr_t>(slot), target}; }
  static LoggedSlot inRoots(Object** slot, Rank target) {
    return {reinterpret_cast<uintptr_t>(slot) | kRootTag, target};
  }

  bool isRoot() const { return (bits_ & kRootTag) != 0; }
  Rank target() const { return bits_ >> kRankShift; }
  template <typename Slot>
  Slot* address() const {
    return reinterpret_cast<Slot*>(bits_ & ((uintptr_t{1} << kRankShift) - 1) & ~kRootTag);
  }

 private:
  static constexpr uintptr_t kRootTag = 1;
  static constexpr int kRankShift = 56;

  LoggedSlot(uintptr_t address, Rank target) : bits_(address | uintptr_t{target} << kRankShift) {}

  uintptr_t bits_;
};

using SlotBlock = std::vector<LoggedSlot>;

// Adds the slot to `found` if it must be logged for what it refers to.
[[gnu::always_inline]] inline void noteIfLower(const void* slot, const Object* target, SlotBlock& found) {
  if ((rankOf(target) < rankOf(slot)) & (target != nullptr)) found.push_back(LoggedSlot::inHeap(slot, rankOf(target)));
}

// Only batches have roots in their logs, since the root sets themselves know which may refer to young objects.
inline void noteRoot(Object** slot, const Object* target, SlotBlock& found) {
  Rank rank = rankOf(target);
  if (rank != kYoungRank && rank != kOldRank) found.push_back(LoggedSlot::inRoots(slot, rank));
}

class SlotLogs {
 public:
  // A batch's log stops growing at this size. That batch can then not be moved.
  explicit SlotLogs(size_t mostInBatch) : mostInBatch_(mostInBatch) {}

  // Several threads may call it at once.
  void add(std::span<const LoggedSlot> slots);
  size_t sizeOf(Rank rank) const { return logs_[rank].size; }
  bool hasOverflowed(Rank rank) const { return rank != kYoungRank && sizeOf(rank) >= mostInBatch_; }

  // The world must be stopped for these.
  const std::vector<SlotBlock>& blocksOf(Rank rank) const { return logs_[rank].blocks; }
  std::vector<SlotBlock> take(Rank rank);

 private:
  struct Log {
    std::vector<SlotBlock> blocks;
    std::atomic<size_t> size = 0;
  };

  const size_t mostInBatch_;
  Mutex mutex_{LockRank::Collector};
  std::array<Log, kLastBatch + 1> logs_;
};

}  // namespace moka::gc
