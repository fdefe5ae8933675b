// Decides how large each generation is. Unless a flag fixes its size, eden starts small enough to stay in the
// processor's cache, grows while young collections take too much of the time, and shrinks while they take very little.
// The old space is collected whenever it has doubled since the last full collection.
#pragma once

#include <cstdint>

#include "gc/young_collection.h"

namespace moka::gc {

class HeapSizing {
 public:
  // Takes the limits and the initial sizes from the flags.
  HeapSizing();

  // The limits for the whole run, for which address space is reserved.
  size_t maxHeap() const { return maxHeap_; }
  size_t maxEden() const { return maxEden_; }
  size_t maxSurvivor() const { return survivorFor(maxEden_); }

  size_t maxYoung() const { return youngFor(maxEden_); }
  // The sizes that the young spaces may grow to before the next full collection.
  size_t edenCeiling() const { return edenCeiling_; }
  size_t survivorCeiling() const { return survivorFor(edenCeiling_); }

  // The current sizes. A full collection is due when the old space passes oldLimit().
  size_t eden() const { return eden_; }
  size_t survivor() const { return survivorFor(eden_); }
  size_t oldLimit() const { return oldLimit_; }
  size_t committed() const;
  uint32_t tenuringAge() const { return tenuringAge_; }
  size_t desiredSurvivorBytes() const { return survivor() / 2; }

  // The extent beyond which promotion fails. It keeps the heap within its maximum size even during a pause. It is never
  // less than oldLimit(), so a failed promotion causes only a full collection that was due anyway.
  size_t promotionLimit() const { return std::max(oldLimit_, maxHeap_ - youngFor(eden_)); }

  // The size allowed for the young generation, and the old space's limit, when there are `live` bytes of live data.
  size_t youngAllowance(size_t live) const;
  size_t oldLimitFor(size_t live) const;

  // Whether an object of this size is allocated directly in the old space.
  bool isLarge(size_t bytes) const { return bytes > std::min(edenCeiling_ / 2, pretenureThreshold_); }

  // These adapt the tenuring age and the sizes to the collection that has just ended.
  void chooseTenuringAge(const BytesByAge& survivors);
  void afterYoung(int64_t pauseNanos, int64_t mutatorNanos);
  void afterFull(size_t live);
  // Sets the size of the empty eden. `occupied` is the number of bytes in the other spaces, and `request` is the size
  // of an allocation that eden should have room for if possible. It gets no more than `most`.
  void fitEden(size_t occupied, size_t request, size_t most = SIZE_MAX);

 private:
  enum class YoungRule : uint8_t { Adaptive, ByRatio, Fixed };

  size_t survivorFor(size_t eden) const { return eden / survivorRatio_ & ~size_t{Object::kAlignment - 1}; }
  size_t youngFor(size_t eden) const { return eden + 2 * survivorFor(eden); }
  size_t edenWithin(size_t young) const;
  size_t edenCeilingFor(size_t live) const;

  const size_t initialHeap_;
  const size_t maxHeap_;
  const size_t newRatio_;
  const size_t survivorRatio_;
  const size_t pretenureThreshold_;
  const YoungRule rule_;
  const size_t minYoung_;
  const size_t maxEden_;
  const size_t firstEden_;
  size_t edenCeiling_ = 0;  // Recomputed from the live data after each full collection.
  size_t wantedEden_;
  size_t eden_ = 0;
  size_t oldLimit_ = 0;
  uint32_t tenuringAge_;
  double recentPauseNanos_ = 0;  // A decaying sum of the pauses since eden last grew.
  double recentMutatorNanos_ = 0;
  struct {
    int64_t pauseNanos = 0;
    int64_t mutatorNanos = 0;
  } period_;  // Since it was last decided whether eden should shrink.
};

}  // namespace moka::gc
