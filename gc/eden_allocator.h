// Hands out eden, mostly in buffers that a thread then fills without synchronising.
#pragma once

#include "gc/old_space.h"
#include "runtime/object/collector.h"

namespace moka::gc {

class EdenAllocator {
 public:
  explicit EdenAllocator(Space& eden) : eden_(eden) {}

  // Eden is empty and has that capacity. It counts as full after `usable` bytes.
  void open(size_t capacity, size_t usable);

  // Null if eden is full.
  void* allocate(Tlab& tlab, size_t bytes);

  static void retire(Tlab& tlab);
  // Also halves the next buffer, so that a thread which has gone quiet holds little of eden.
  static void retireForCollection(Tlab& tlab);

 private:
  Space& eden_;
  char* limit_ = nullptr;
  size_t smallestBuffer_ = 0;
  size_t largestBuffer_ = 0;
};

}  // namespace moka::gc
