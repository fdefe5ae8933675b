#include "gc/heap_sizing.h"

#include <algorithm>

#include "runtime/base/flag_table.h"
#include "runtime/base/flags.h"

namespace moka::gc {
namespace {

constexpr size_t kFirstEden = 8 * kMegabyte;
constexpr size_t kMinYoung = kMegabyte / 4;
// Beyond this much live data, the young generation grows at half the rate. A larger one gains little, because few
// objects survive that much allocation and then die.
constexpr size_t kAmpleYoung = 128 * kMegabyte;
// Eden doubles when pauses take more than a share of the time. That share is kPauseShare for each kFirstEden of its
// size, up to kMaxPauseShare: doubling a large eden costs more memory, so it must save more time.
constexpr double kPauseShare = 0.01;
constexpr double kMaxPauseShare = 0.06;
constexpr double kDecay = 0.75;  // Each pause multiplies the weight of the earlier ones by this.
// Eden halves when, over a whole period, pauses take far less than the share at which it would double again. Otherwise
// each burst of work would leave it larger for good.
constexpr int64_t kShrinkingPeriodNanos = 10'000'000'000;
constexpr double kShrinkingMargin = 8;

double shareThatDoubles(size_t eden) {
  return std::min(kPauseShare * static_cast<double>(eden) / kFirstEden, kMaxPauseShare);
}

size_t largestYoungAskedFor() {
  size_t given = std::max(flags::NewSize, flags::MaxNewSize);
  return given != 0 ? given : flags::MaxHeapSize / (flags::NewRatio + size_t{1});
}

}  // namespace

HeapSizing::HeapSizing()
    : initialHeap_(flags::InitialHeapSize),
      maxHeap_(flags::MaxHeapSize),
      newRatio_(flags::NewRatio),
      survivorRatio_(flags::SurvivorRatio),
      pretenureThreshold_(flags::PretenureSizeThreshold != 0 ? flags::PretenureSizeThreshold : SIZE_MAX),
      rule_(flags::NewSize != 0 && flags::MaxNewSize <= flags::NewSize ? YoungRule::Fixed
            : flags::wasSet("NewRatio")                                ? YoungRule::ByRatio
                                                                       : YoungRule::Adaptive),
      minYoung_(std::max(flags::NewSize, kMinYoung)),
      maxEden_(edenWithin(std::clamp(largestYoungAskedFor(), kMinYoung, maxHeap_ / 8 * 7))),
      firstEden_(std::max(kFirstEden, edenWithin(minYoung_))),
      wantedEden_(firstEden_),
      tenuringAge_(flags::MaxTenuringThreshold) {
  afterFull(0);
  fitEden(0, 0);
}

// The size of eden in a young generation of the given size, which also holds two survivor spaces.
size_t HeapSizing::edenWithin(size_t young) const {
  size_t survivor = (young + survivorRatio_ + 1) / (survivorRatio_ + 2);
  return (young - std::min(2 * survivor, young)) & ~size_t{Object::kAlignment - 1};
}

size_t HeapSizing::edenCeilingFor(size_t live) const {
  if (rule_ == YoungRule::Fixed) return maxEden_;
  size_t young = rule_ == YoungRule::ByRatio ? std::max(initialHeap_ / (newRatio_ + 1), 2 * live / newRatio_)
                                             : std::max(initialHeap_ * 2 / 5, std::min(live, (live + kAmpleYoung) / 2));
  return std::min(maxEden_, edenWithin(std::max(young, minYoung_)));
}

size_t HeapSizing::youngAllowance(size_t live) const {
  return std::min(youngFor(edenCeilingFor(live)), (maxHeap_ - std::min(live, maxHeap_)) / 3 * 2);
}

size_t HeapSizing::oldLimitFor(size_t live) const {
  size_t young = youngAllowance(live);
  return std::min(std::max(2 * live, initialHeap_ - std::min(young, initialHeap_ / 2)), maxHeap_ - young);
}

size_t HeapSizing::committed() const { return std::clamp(oldLimit_ + youngFor(eden_), initialHeap_, maxHeap_); }

// Chooses the lowest age at which the survivors of that age and younger take more than desiredSurvivorBytes().
void HeapSizing::chooseTenuringAge(const BytesByAge& survivors) {
  size_t total = 0;
  for (tenuringAge_ = 0; tenuringAge_ < flags::MaxTenuringThreshold; tenuringAge_++) {
    total += survivors[tenuringAge_];
    if (total > desiredSurvivorBytes()) break;
  }
}

void HeapSizing::afterYoung(int64_t pauseNanos, int64_t mutatorNanos) {
  recentPauseNanos_ = recentPauseNanos_ * kDecay + static_cast<double>(pauseNanos);
  recentMutatorNanos_ = recentMutatorNanos_ * kDecay + static_cast<double>(mutatorNanos);
  period_.pauseNanos += pauseNanos;
  period_.mutatorNanos += mutatorNanos;
  if (recentPauseNanos_ > shareThatDoubles(wantedEden_) * recentMutatorNanos_) {
    wantedEden_ = std::min(2 * wantedEden_, edenCeiling_);
    recentPauseNanos_ = 0;
    period_ = {};
  } else if (period_.mutatorNanos >= kShrinkingPeriodNanos) {
    double share = static_cast<double>(period_.pauseNanos) / static_cast<double>(period_.mutatorNanos);
    size_t half = std::max(alignUp(wantedEden_ / 2, Object::kAlignment), firstEden_);
    if (rule_ == YoungRule::Adaptive && share * kShrinkingMargin < shareThatDoubles(half)) wantedEden_ = half;
    period_ = {};
  }
}

void HeapSizing::afterFull(size_t live) {
  edenCeiling_ = edenCeilingFor(live);
  oldLimit_ = oldLimitFor(live);
  if (rule_ != YoungRule::Adaptive) wantedEden_ = edenCeiling_;
}

void HeapSizing::fitEden(size_t occupied, size_t request, size_t most) {
  wantedEden_ = std::min(std::max(wantedEden_, 2 * request), edenCeiling_);
  eden_ = std::min({wantedEden_, edenWithin(maxHeap_ - std::min(occupied, maxHeap_)), most});
}

}  // namespace moka::gc
