// The memory of one worker's stack of tasks. A push needs no test, since the stack has addresses for the worst case: a
// task for each reference in the heap.
//
// That is twice the heap for each worker, of which a few pages are ever used. `ulimit -v` counts it all. So under a
// limit the stack is not mapped beforehand, but lies far from all other mappings and grows as its accesses fault.
#pragma once

#include "gc/reservation.h"

namespace moka::gc {

class WorkStack {
 public:
  WorkStack() = default;
  ~WorkStack();
  WorkStack(const WorkStack&) = delete;
  WorkStack& operator=(const WorkStack&) = delete;

  // Workers are numbered from 0, and all have stacks of one size. False if the system refuses.
  bool reserve(int worker, size_t bytes);
  char* start() const { return start_; }

  // Gives the system the pages that only a deep trace has used.
  void trim();

 private:
  static bool growToHold(void* address);
  bool grow(size_t bytes);

  Reservation whole_;  // Unused under a limit.
  char* start_ = nullptr;
  size_t grownBytes_ = 0;  // Zero unless it grows on demand.
};

}  // namespace moka::gc
