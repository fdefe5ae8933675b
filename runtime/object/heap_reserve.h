// Memory past the heap's limit, for the few objects that are needed just when the heap is full.
#pragma once

#include <cstddef>
#include <cstdint>

namespace moka {

class Thread;

// How many bytes each kind of allocation may take the heap past its limit. Each allowance is larger than the one
// before, so a less important use cannot exhaust a more important one. Memory taken for ObjectStacks does not count
// against the other two.
enum class Overdraft : size_t {
  // An OutOfMemoryError and its stack trace.
  Error = size_t{1} << 20,
  // The objects that escape analysis removed from a frame that is now deoptimised. For the program these were allocated
  // long ago, so it does not expect a failure here.
  Frame = size_t{8} << 20,
  // All threads' stack objects, when an assumption breaks. That cannot be refused: see object_stack::moveAllToHeap().
  ObjectStacks = size_t{41} << 20,
};

// What to do if the last collection found the heap full, and the overdraft is used up too.
enum class WhenSpent : uint8_t { Collect, Refuse };

class HeapReserve {
 public:
  // Allocates like Collector::allocate(), but goes past the heap's limit rather than fail. If the last collection found
  // the heap full, it uses the overdraft before it tries another collection.
  virtual char* allocateOverdrawing(Thread& self, size_t bytes, Overdraft overdraft, WhenSpent whenSpent) = 0;
  virtual bool isOverdrawn() const = 0;

 protected:
  ~HeapReserve() = default;
};

inline HeapReserve* heapReserve;

}  // namespace moka
