// The memory of one worker's stack of work items. A push needs no overflow check, since the stack has address space for
// the worst case: one item for each reference in the heap.
//
// That is twice the heap's size for each worker, although only a few pages are normally used. `ulimit -v` would count
// all of it. So under such a limit the stack is not mapped in advance. It is placed far from all other mappings, and
// the fault handler maps more of it when a push runs past its end.
#pragma once

#include "gc/reservation.h"

namespace moka::gc {

class WorkStack {
 public:
  WorkStack() = default;
  ~WorkStack();
  WorkStack(const WorkStack&) = delete;
  WorkStack& operator=(const WorkStack&) = delete;

  // Reserves the stack of the given worker. Workers are numbered from 0, and all must pass the same size. Returns false
  // if the system refuses.
  bool reserve(int worker, size_t bytes);
  char* start() const { return start_; }

  // Gives the system the pages that only a deep trace has used.
  void trim();

 private:
  static bool growToHold(void* address);
  bool grow(size_t bytes);

  Reservation whole_;  // The whole stack. Not used if the address space is limited.
  char* start_ = nullptr;
  size_t grownBytes_ = 0;  // Zero unless it grows on demand.
};

}  // namespace moka::gc
