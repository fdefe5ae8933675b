#include "gc/concurrent/batches.h"

#include "gc/object_slots.h"

namespace moka::gc {
namespace {

// What moving costs, if the objects are small and the slots are not in the cache.
constexpr int64_t kNanosPerSlot = 25;
constexpr int64_t kBytesPerNano = 2;
constexpr size_t kTypicalBytesPerSlot = 64;

// Regions are sorted into this many levels by how full they are.
constexpr size_t kLevels = 16;
constexpr size_t kNearlyEmptyLevels = 2;
constexpr size_t kLevelsWorthMoving = 13;
constexpr size_t kLeastBytesToFree = 4 * kRegionBytes;

size_t largestBatchWithin(int64_t budgetNanos) {
  size_t nanosPerPiece = kNanosPerSlot + kTypicalBytesPerSlot / kBytesPerNano;
  return std::max(budgetNanos / nanosPerPiece * kTypicalBytesPerSlot / 2, kRegionBytes);
}

}  // namespace

Batches::Batches(RegionHeap& heap, int64_t budgetNanos)
    : heap_(heap), budgetNanos_(budgetNanos), batchBytes_(largestBatchWithin(budgetNanos)) {}

size_t Batches::mostSlotsWithin(int64_t budgetNanos) { return budgetNanos / kNanosPerSlot; }

void Batches::choose(const WorldStopped& /*world*/, size_t wantedBytes) {
  Regions& regions = heap_.regions;
  std::array<std::vector<char*>, kLevels + 1> byLevel;
  size_t gain = 0;
  for (char* start = regions.top(); (start -= kRegionBytes) >= regions.bottom();) {
    if (rankOf(start) != kOldRank || regions.at(start).isShared) continue;
    size_t level = flags::StressConcurrentGC ? 0 : regions.at(start).usedBytes * kLevels / kRegionBytes;
    byLevel[level].push_back(start);
    if (level < kNearlyEmptyLevels) gain += kRegionBytes;
  }
  if (gain < kLeastBytesToFree && wantedBytes == 0) return;

  gain = 0;
  size_t lastBatchBytes = batchBytes_;
  for (size_t level = 0; level < kLevelsWorthMoving; level++) {
    for (char* start : byLevel[level]) {
      if (level >= kNearlyEmptyLevels && gain >= wantedBytes) return;
      size_t used = regions.at(start).usedBytes;
      if (waiting_.empty() || lastBatchBytes + used > batchBytes_) {
        if (waiting_.size() == kLastBatch) return;
        waiting_.push_back({static_cast<Rank>(waiting_.size() + 1), {}});
        lastBatchBytes = 0;
      }
      lastBatchBytes += used;
      gain += kRegionBytes - used;
      waiting_.back().regions.push_back(start);
      heap_.gaps.withdraw(start);
      regions.setRank(start, waiting_.back().rank);
    }
  }
}

int64_t Batches::estimateNanos(const Batch& batch) {
  size_t bytes = 0;
  for (char* start : batch.regions) bytes += heap_.regions.at(start).usedBytes;
  return static_cast<int64_t>(heap_.logs.sizeOf(batch.rank)) * kNanosPerSlot +
         static_cast<int64_t>(bytes) / kBytesPerNano;
}

Batches::Taken Batches::takeForPause(const WorldStopped& /*world*/, std::vector<SlotBlock>& slots) {
  Taken taken;
  for (int64_t nanos = 0; areLeft() && walks_.empty(); waiting_.pop_front()) {
    Batch& batch = waiting_.front();
    // The sweep has freed those in which nothing was alive, and they may be in use again.
    std::erase_if(batch.regions, [&](char* start) { return rankOf(start) != batch.rank; });
    nanos += estimateNanos(batch);
    bool isTooPopular = heap_.logs.hasOverflowed(batch.rank);
    if (!taken.regions.empty() && (isTooPopular || nanos > budgetNanos_)) break;
    std::vector<SlotBlock> log = heap_.logs.take(batch.rank);
    if (isTooPopular) {
      leave(batch.regions);
    } else if (!batch.regions.empty()) {
      std::ranges::move(log, std::back_inserter(slots));
      std::ranges::copy(batch.regions, std::back_inserter(taken.regions));
      taken.lastRank = batch.rank;
    }
  }
  return taken;
}

void Batches::afterPause(const Taken& taken, bool wasUndone, bool wasLate) {
  if (taken.regions.empty()) return;
  if (wasUndone) leave(taken.regions);
  batchBytes_ = std::clamp(wasLate ? batchBytes_ / 2 : batchBytes_ + batchBytes_ / 16, kRegionBytes,
                           largestBatchWithin(budgetNanos_));
}

void Batches::leave(std::span<char* const> regions) {
  for (char* start : regions) {
    heap_.regions.setRank(start, kOldRank);
    walkLater({start, kRegionBytes});
  }
}

void Batches::dropAll(const WorldStopped& /*world*/) {
  for (const Batch& batch : std::exchange(waiting_, {})) {
    heap_.logs.take(batch.rank);
    for (char* start : batch.regions) {
      if (rankOf(start) == batch.rank) heap_.regions.setRank(start, kOldRank);
    }
  }
  walks_.clear();
}

void Batches::walkLater(std::span<char> objects) {
  if (!areLeft()) return;
  for (size_t offset = 0; offset < objects.size(); offset += kRegionBytes)
    walks_.push_back({objects.data(), objects.subspan(offset, std::min(objects.size() - offset, kRegionBytes))});
}

bool Batches::walkSome() {
  if (walks_.empty()) return false;
  auto [at, window] = walks_.back();
  walks_.pop_back();
  char* start = window.data();
  char* end = start + window.size();
  SlotBlock found;
  withEncoding([&, at = at]<typename Encoding>(Encoding) mutable {
    using Slot = typename Encoding::Slot;
    auto visitRun = [&](Slot* first, Slot* last) {
      last = std::min(last, reinterpret_cast<Slot*>(end));
      for (Slot* slot = std::max(first, reinterpret_cast<Slot*>(start)); slot < last; slot++) {
        Object* target = heap::loadSlot(slot);
        if (rankOf(target) != kYoungRank) noteIfLower(slot, target, found);
      }
    };
    while (at < end && (at = heap_.marks->nextMarked(at, end)) < end) {
      auto* object = reinterpret_cast<Object*>(at);
      const Class* klass = object->klass();
      forEachRun<Slot>(object, klass, visitRun);
      if (klass->kind == ClassKind::Reference) visitRun(referentSlot<Slot>(object), referentSlot<Slot>(object) + 1);
      at += objectSize(object, klass);
    }
  });
  heap_.logs.add(found);
  return true;
}

}  // namespace moka::gc
