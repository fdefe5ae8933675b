// How large each generation is. Unless a flag fixes it, eden starts small enough to stay in the cache, and grows while
// collecting it is expensive. The old space is collected whenever it has doubled.
#pragma once

#include <cstdint>

#include "gc/young_collection.h"

namespace moka::gc {

class HeapSizing {
 public:
  // Reads the flags.
  HeapSizing();

  size_t maxHeap() const { return maxHeap_; }
  size_t maxEden() const { return maxEden_; }
  size_t maxSurvivor() const { return survivorFor(maxEden_); }

  size_t maxYoung() const { return youngFor(maxEden_); }
  size_t edenCeiling() const { return edenCeiling_; }
  size_t survivorCeiling() const { return survivorFor(edenCeiling_); }

  size_t eden() const { return eden_; }
  size_t survivor() const { return survivorFor(eden_); }
  size_t oldLimit() const { return oldLimit_; }
  size_t committed() const;
  uint32_t tenuringAge() const { return tenuringAge_; }
  size_t desiredSurvivorBytes() const { return survivor() / 2; }

  // Promotion fails rather than grow the old space past this, so that even a pause stays within the maximum heap size.
  // It is no less than oldLimit(), so a full collection was due in any case.
  size_t promotionLimit() const { return std::max(oldLimit_, maxHeap_ - youngFor(eden_)); }

  // What the young generation may take, and what the old space may fill, beside so much live data.
  size_t youngAllowance(size_t live) const;
  size_t oldLimitFor(size_t live) const;

  // Such an object goes straight to the old space.
  bool isLarge(size_t bytes) const { return bytes > std::min(edenCeiling_ / 2, pretenureThreshold_); }

  void chooseTenuringAge(const BytesByAge& survivors);
  void afterYoung(int64_t pauseNanos, int64_t mutatorNanos);
  void afterFull(size_t live);
  // Sizes an empty eden, given the bytes in the other spaces and a request that it should hold if it can.
  void fitEden(size_t occupied, size_t request);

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
  size_t edenCeiling_ = 0;  // Follows the amount of live data.
  size_t wantedEden_;
  size_t eden_ = 0;
  size_t oldLimit_ = 0;
  uint32_t tenuringAge_;
  double recentPauseNanos_ = 0;  // Since eden last grew.
  double recentMutatorNanos_ = 0;
};

}  // namespace moka::gc
