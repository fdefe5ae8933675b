// Memory for objects that escape analysis removed or kept on the stack, and that turn out to be needed in the heap.
// The program made them long ago, so there is no place left to throw OutOfMemoryError.
#pragma once

#include <cstddef>

namespace moka {

class Thread;

class HeapReserve {
 public:
  static constexpr size_t kBytes = size_t{8} << 20;

  // Collector::allocate(), but when the heap is full it may pass its limit by kBytes. Past that, it ends the VM.
  virtual char* allocateOverdue(Thread& self, size_t bytes) = 0;

 protected:
  ~HeapReserve() = default;
};

inline HeapReserve* heapReserve;

}  // namespace moka
