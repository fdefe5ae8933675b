#include "gc/heap_sizing.h"

#include <algorithm>

namespace moka::gc {
namespace {

constexpr size_t kFirstEden = 8 * kMegabyte;
constexpr uint32_t kMaxTenuringAge = 6;
constexpr int kMutatorTimePerPause = 50;  // Eden grows while pauses take more than one part in this many.

// Leaves room for the two survivor spaces.
size_t edenWithin(size_t young) { return young / 3 * 2 & ~size_t{Object::kAlignment - 1}; }

}  // namespace

HeapSizing::HeapSizing(size_t initialHeap, size_t maxHeap, size_t fixedYoung)
    : initialHeap_(initialHeap),
      maxHeap_(maxHeap),
      isYoungFixed_(fixedYoung != 0),
      maxEden_(edenWithin(isYoungFixed_ ? std::clamp(fixedYoung, kMegabyte / 4, maxHeap / 8 * 7) : maxHeap / 3)),
      wantedEden_(isYoungFixed_ ? maxEden_ : kFirstEden),
      tenuringAge_(kMaxTenuringAge) {
  afterFull(0);
  fitEden(0, 0);
}

size_t HeapSizing::committed() const { return std::clamp(oldLimit_ + eden_ + 2 * survivor(), initialHeap_, maxHeap_); }

void HeapSizing::afterYoung(const BytesByAge& survivors, int64_t pauseNanos, int64_t mutatorNanos) {
  if (pauseNanos * kMutatorTimePerPause > mutatorNanos) wantedEden_ = std::min(2 * wantedEden_, edenCeiling_);

  // The oldest survivors leave once they and the younger ones fill half the space.
  size_t total = 0;
  for (tenuringAge_ = 1; tenuringAge_ < kMaxTenuringAge; tenuringAge_++) {
    total += survivors[tenuringAge_];
    if (total > survivor() / 2) break;
  }
}

void HeapSizing::afterFull(size_t live) {
  edenCeiling_ = isYoungFixed_ ? maxEden_ : std::min(maxEden_, edenWithin(std::max(initialHeap_ * 2 / 5, live)));
  size_t free = maxHeap_ - std::min(live, maxHeap_);
  size_t young = std::min(edenCeiling_ / 2 * 3, free / 3 * 2);
  oldLimit_ = std::min(std::max(2 * live, initialHeap_ - std::min(young, initialHeap_ / 2)), maxHeap_ - young);
}

void HeapSizing::fitEden(size_t occupied, size_t request) {
  wantedEden_ = std::min(std::max(wantedEden_, 2 * request), edenCeiling_);
  eden_ = std::min(wantedEden_, edenWithin(maxHeap_ - std::min(occupied, maxHeap_)));
}

}  // namespace moka::gc
