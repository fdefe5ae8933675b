// Decides from measurements how large eden may be, when a cycle must begin, and how much a thread that allocates must
// help a cycle that is late.
#pragma once

#include <optional>

#include "gc/concurrent/region_heap.h"

namespace moka::gc {

// How the goal of -XX:MaxGCPauseMillis is divided.
struct PauseBudget {
  explicit PauseBudget(int64_t goalMillis);

  int64_t goal;      // All are in nanoseconds.
  int64_t usual;     // What eden's size aims at.
  int64_t batches;   // What batches may add. Eden is halved meanwhile.
  int64_t deadline;  // Where copying is given up, which leaves time to undo it.
  int64_t remark;    // Where marking goes back to running beside the program.
};

class Pacer {
 public:
  Pacer(const RegionHeap& heap, const PauseBudget& budget);

  // The largest eden that the next pause is likely to empty in time.
  size_t edenLimit() const { return edenLimit_; }
  // Whether nearly everything has been surviving, so that the next pause had better promote it without copying.
  bool skipsCopying() { return pausesWithoutCopying_ > 0 && pausesWithoutCopying_-- > 0; }
  // How long the next evacuation may take before it is given up.
  int64_t deadlineNanos() const;

  struct Evacuation {
    size_t youngBytes;
    size_t edenBytes;
    std::optional<size_t> survivingBytes;  // Unknown if it was late.
    size_t steps;
    int64_t start;
    int64_t nanos;
  };
  void afterEvacuation(const Evacuation& done);
  // Call it after every young pause.
  void notePromotion(int64_t now);

  // `isCompacting` says that the last cycle is still freeing regions.
  bool isCycleDue(bool isCompacting) const;
  void beginCycle(int64_t now);
  // After the sweep or a full collection.
  void endCycle(int64_t now, size_t liveBytes);
  int64_t cycleNanos() const { return cycleNanos_; }

  // How much of the old generation's memory compaction should free.
  size_t bytesToCompact() const;
  // How many regions should keep their pages.
  size_t regionsToKeep() const;
  // How many free regions should have their pages before they are needed.
  size_t regionsToPrepare() const;
  // How long a thread must wait or mark for each region that it takes during a cycle. `share` is the part that is done.
  int64_t delayNanos(double share) const;
  // The same part, judged by what has been marked.
  double shareDone(size_t markedBytes) const;

 private:
  // What the old generation may take at most, and what it should stay within.
  size_t oldLimit() const;
  size_t oldGoal() const;
  size_t room() const { return oldLimit() - std::min(heap_.oldUsed(), oldLimit()); }

  const RegionHeap& heap_;
  const PauseBudget budget_;
  size_t edenLimit_;
  int pausesWithoutCopying_ = 0;
  // The part of a pause that no smaller eden would shorten, such as the scan of a deep stack. It is the lesser of the
  // last two figures, since one alone may be a hiccup of the system.
  int64_t fixedNanos_ = 0;
  int64_t latestFixedNanos_ = 0;

  double promotionRate_ = 0;  // In bytes for each nanosecond.
  uint64_t promotedAtLastPause_ = 0;
  int64_t lastPauseNanos_ = 0;

  size_t liveBytes_ = 0;
  size_t oldRegionBytesAtEnd_ = 0;
  int64_t cycleNanos_ = 0;  // From the start to the end of the sweep.
  int64_t cycleStart_ = 0;
  size_t usedAtStart_ = 0;
  size_t roomAtStart_ = 0;
  uint64_t promotedAtStart_ = 0;
};

}  // namespace moka::gc
