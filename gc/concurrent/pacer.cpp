#include "gc/concurrent/pacer.h"

#include <cmath>
#include <numeric>

#include "runtime/base/flag_table.h"

namespace moka::gc {
namespace {

constexpr int64_t kNanosPerMilli = 1'000'000;
constexpr int64_t kLongestGoalMillis = 3'600'000;
constexpr size_t kSmallestEden = kMegabyte;
constexpr size_t kFirstEdenForEachMilli = 800 << 10;
constexpr double kEdenGrowth = 1.25;  // At each pause that was quick.
constexpr int64_t kMostNanosPerStep = 200;
constexpr double kMostTimeInFixedWork = 0.25;  // For each unit of time that the program runs.
constexpr double kNearlyAll = 0.9;
constexpr int kPausesWithoutCopying = 4;

constexpr size_t kLeastOldGoal = 48 * kMegabyte;
constexpr double kRateMemoryNanos = 500e6;
constexpr double kFirstCycleNanosPerByte = 1;
constexpr double kNanosPreparedFor = 500e6;
constexpr double kSafetyMargin = 1.5;
constexpr int64_t kLongestDelayNanos = 2 * kNanosPerMilli;

size_t scaled(size_t bytes, double factor) { return static_cast<size_t>(static_cast<double>(bytes) * factor); }
double ratio(auto part, auto whole) { return static_cast<double>(part) / std::max(static_cast<double>(whole), 1.0); }
size_t excess(size_t bytes, size_t limit) { return bytes - std::min(bytes, limit); }

}  // namespace

PauseBudget::PauseBudget(int64_t goalMillis)
    : goal(std::min(goalMillis, kLongestGoalMillis) * kNanosPerMilli),
      usual(goal * 30 / 100),
      batches(goal * 25 / 100),
      deadline(goal * 55 / 100),
      remark(goal * 10 / 100) {}

Pacer::Pacer(const RegionHeap& heap, const PauseBudget& budget)
    : heap_(heap),
      budget_(budget),
      edenLimit_(std::max(budget.goal / kNanosPerMilli * kFirstEdenForEachMilli, kSmallestEden)) {}

int64_t Pacer::deadlineNanos() const { return budget_.deadline + std::max<int64_t>(fixedNanos_ - budget_.usual, 0); }

// A pause is taken to grow in proportion to eden. That is too cautious for its fixed part, so a quick pause never
// shrinks eden. If the fixed part is what makes pauses long, eden grows until they leave the program enough time.
void Pacer::afterEvacuation(const Evacuation& done) {
  int64_t fixed = done.nanos - static_cast<int64_t>(done.steps) * kMostNanosPerStep;
  fixedNanos_ = std::min(fixed, std::exchange(latestFixedNanos_, fixed));
  size_t fitting = scaled(done.edenBytes, ratio(budget_.usual, done.nanos));
  if (fixedNanos_ > budget_.usual / 2 && ratio(fixedNanos_, done.start - lastPauseNanos_) > kMostTimeInFixedWork) {
    edenLimit_ = std::max(edenLimit_, 2 * done.edenBytes);
  } else if (!done.survivingBytes) {
    edenLimit_ = std::min(edenLimit_, done.edenBytes) / 3;
  } else if (done.nanos > budget_.usual) {
    edenLimit_ = std::clamp(fitting, edenLimit_ / 2, edenLimit_);
  } else {
    edenLimit_ = std::max(edenLimit_, std::min(fitting, scaled(done.edenBytes, kEdenGrowth)));
  }
  edenLimit_ = std::max(edenLimit_, kSmallestEden);
  if (ratio(done.survivingBytes.value_or(0), done.youngBytes) > kNearlyAll && done.nanos > budget_.usual / 2)
    pausesWithoutCopying_ = kPausesWithoutCopying;
}

void Pacer::notePromotion(int64_t now) {
  int64_t elapsed = now - std::exchange(lastPauseNanos_, now);
  double rate = ratio(heap_.promotedBytes - std::exchange(promotedAtLastPause_, heap_.promotedBytes), elapsed);
  promotionRate_ = std::lerp(rate, promotionRate_, std::exp(-ratio(elapsed, kRateMemoryNanos)));
}

// Eden, the survivors and the copies of a pause need regions too.
size_t Pacer::oldLimit() const {
  size_t heapBytes = heap_.maxRegions * kRegionBytes;
  return heapBytes - std::min(2 * heap_.young.edenCapacity() + heapBytes / 32, heapBytes / 3);
}

// A heap of fixed size may as well be used, and so may an initial size that the user chose. The default one is far more
// than little live data needs, since a cycle's work follows only that.
size_t Pacer::oldGoal() const {
  if (flags::InitialHeapSize >= flags::MaxHeapSize) return oldLimit();
  size_t least = flags::InitialHeapSize * 3 / 5;
  if (!flags::wasSet("InitialHeapSize")) least = std::min(least, kLeastOldGoal);
  return std::min(std::max(2 * liveBytes_, least), oldLimit());
}

// To stay within the goal a cycle may begin up to half-way there, and to stay within the limit at any time. The gaps
// may be too small for what is being promoted, so the regions in use count too.
bool Pacer::isCycleDue(bool isCompacting) const {
  size_t used = heap_.oldUsed();
  if (heap_.promotedBytes - promotedAtStart_ < std::max(used / 32, kRegionBytes)) return false;
  double nanos = cycleNanos_ != 0 ? static_cast<double>(cycleNanos_) * std::max(ratio(used, usedAtStart_), 1.0)
                                  : static_cast<double>(used) * kFirstCycleNanosPerByte;
  auto lead = static_cast<size_t>(promotionRate_ * nanos * kSafetyMargin);
  if (used + std::min(lead, excess(oldGoal(), liveBytes_) / 2) >= oldGoal() || used + lead >= oldLimit()) return true;
  size_t regionBytes = heap_.oldRegionBytes();
  return !isCompacting && regionBytes >= std::midpoint(std::min(oldRegionBytesAtEnd_, oldLimit()), oldLimit()) &&
         regionBytes + lead / 2 >= oldLimit();
}

void Pacer::beginCycle(int64_t now) {
  cycleStart_ = now;
  usedAtStart_ = heap_.oldUsed();
  roomAtStart_ = room();
  promotedAtStart_ = heap_.promotedBytes;
}

void Pacer::endCycle(int64_t now, size_t liveBytes) {
  cycleNanos_ = std::max(now - cycleStart_, cycleNanos_ * 3 / 4);
  liveBytes_ = liveBytes;
  oldRegionBytesAtEnd_ = heap_.oldRegionBytes();
}

// Large objects and a growing eden need whole regions, so a part of the room should be in those.
size_t Pacer::bytesToCompact() const {
  size_t wantedFree = excess(oldGoal(), liveBytes_) / 8;
  size_t regionBytes = heap_.oldRegionBytes();
  return excess(std::min(oldRegionBytesAtEnd_, regionBytes) + wantedFree, std::max(oldGoal(), heap_.oldUsed()));
}

size_t Pacer::regionsToKeep() const {
  return regionsFor(std::max(oldGoal() + 2 * heap_.young.edenCapacity(),
                             flags::wasSet("InitialHeapSize") ? flags::InitialHeapSize : 0));
}

size_t Pacer::regionsToPrepare() const {
  size_t soonPromoted = std::min(static_cast<size_t>(promotionRate_ * kNanosPreparedFor), heap_.oldUsed() / 16);
  return regionsFor(heap_.young.edenCapacity() / 2 + soonPromoted);
}

double Pacer::shareDone(size_t markedBytes) const {
  size_t expected = liveBytes_ != 0 && markedBytes < liveBytes_ ? liveBytes_ : usedAtStart_;
  return std::min(ratio(markedBytes, expected), 1.0);
}

// The program may use up the room in step with the cycle. The further it is ahead, the longer it waits, so it slows
// down gradually to the pace of the collector.
int64_t Pacer::delayNanos(double share) const {
  double allowed = std::lerp(0.3, 0.8, share);
  double ahead = (ratio(excess(roomAtStart_, room()), roomAtStart_) - allowed) / (1 - allowed);
  return static_cast<int64_t>(std::clamp(ahead, 0.0, 1.0) * kLongestDelayNanos);
}

}  // namespace moka::gc
