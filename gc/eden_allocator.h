// Allocates in eden. Most memory is handed out as thread-local allocation buffers (TLABs), which a thread then fills
// without synchronising.
#pragma once

#include "gc/old_space.h"
#include "runtime/object/collector.h"

namespace moka::gc {

class EdenAllocator {
 public:
  EdenAllocator(Space& eden, const OldSpace& old) : eden_(eden), old_(old) {}

  // Starts allocating in an empty eden of the given capacity, and chooses the buffer sizes for it. Eden counts as full
  // after `usable` bytes, which is less than its capacity only under -XX:StressGC.
  void open(size_t capacity, size_t usable);

  // Allocates from the thread's buffer, from a new buffer, or directly from eden. Returns null if eden is full.
  void* allocate(Tlab& tlab, size_t bytes);

  // Gives up the rest of a buffer, and adds its used part to the thread's count of allocated bytes.
  void retire(Tlab& tlab) const;
  // Retires the buffer and halves the size of the next one, so that a thread that has stopped allocating holds little
  // of eden.
  void retireForCollection(Tlab& tlab) const;
  // Makes the unused rest of a buffer a filler, so that a walk of eden can cross it. The thread may still use it.
  void fillRest(const Tlab& tlab) const { old_.writeFiller({tlab.top, tlab.end}); }

 private:
  Space& eden_;
  const OldSpace& old_;  // It has the classes of fillers.
  char* limit_ = nullptr;
  size_t smallestBuffer_ = 0;
  size_t largestBuffer_ = 0;
};

}  // namespace moka::gc
