// How large each generation is. Eden starts small enough to stay in the cache, and grows while collecting it is
// expensive. The old space is collected whenever it has doubled.
#pragma once

#include <cstdint>

#include "gc/young_collection.h"

namespace moka::gc {

class HeapSizing {
 public:
  // fixedYoung is 0 to let eden adapt.
  HeapSizing(size_t initialHeap, size_t maxHeap, size_t fixedYoung);

  size_t maxHeap() const { return maxHeap_; }
  size_t maxEden() const { return maxEden_; }
  size_t maxSurvivor() const { return survivorFor(maxEden_) + kMegabyte; }

  size_t eden() const { return eden_; }
  size_t survivor() const { return survivorFor(eden_); }
  size_t oldLimit() const { return oldLimit_; }
  size_t committed() const;
  uint32_t tenuringAge() const { return tenuringAge_; }

  // Such an object goes straight to the old space.
  bool isLarge(size_t bytes) const { return bytes > edenCeiling_ / 2; }

  void afterYoung(const BytesByAge& survivors, int64_t pauseNanos, int64_t mutatorNanos);
  void afterFull(size_t live);
  // Sizes an empty eden, given the bytes in the other spaces and a request that it should hold if it can.
  void fitEden(size_t occupied, size_t request);

 private:
  static size_t survivorFor(size_t eden) { return eden / 4; }

  size_t initialHeap_;
  size_t maxHeap_;
  bool isYoungFixed_;
  size_t maxEden_;
  size_t edenCeiling_ = 0;  // Follows the amount of live data.
  size_t wantedEden_;
  size_t eden_ = 0;
  size_t oldLimit_ = 0;
  uint32_t tenuringAge_;
};

}  // namespace moka::gc
