// Memory past the heap's limit, for the few objects that are needed just when the heap is full.
#pragma once

#include <cstddef>
#include <cstdint>

namespace moka {

class Thread;

// How far each use may take the heap past its limit. Each leaves room for those after it, and what the last has taken
// does not count against the others.
enum class Overdraft : size_t {
  // An OutOfMemoryError and its stack trace.
  Error = size_t{1} << 20,
  // What escape analysis removed from a frame that now deoptimises. The program made these objects long ago.
  Frame = size_t{8} << 20,
  // All threads' stack objects, when an assumption breaks. That cannot be refused: see object_stack::moveAllToHeap().
  ObjectStacks = size_t{41} << 20,
};

// What to do if the last collection found the heap full, and the overdraft is used up too.
enum class WhenSpent : uint8_t { Collect, Refuse };

class HeapReserve {
 public:
  // As Collector::allocate(). Once a collection has found the heap full, it overdraws before it collects again.
  virtual char* allocateOverdrawing(Thread& self, size_t bytes, Overdraft overdraft, WhenSpent whenSpent) = 0;
  virtual bool isOverdrawn() const = 0;

 protected:
  ~HeapReserve() = default;
};

inline HeapReserve* heapReserve;

}  // namespace moka
