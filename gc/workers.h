// Who does the work of a pause. By itself this is only the thread that stopped the world, which is worker 0.
//
// A job may be joined by any of the other workers, late, twice or not at all. So it never assigns work: workers claim
// it, or steal it.
#pragma once

#include <atomic>
#include <functional>
#include <vector>

#include "gc/work_stack.h"

namespace moka::gc {

// An entry of a work stack, which is an address.
using Task = uintptr_t;

class Workers {
 public:
  // A worker calls share() once in so many tasks.
  static constexpr int kTasksPerOffer = 128;

  explicit Workers(int count = 1) : stacks_(count) {}
  virtual ~Workers() = default;

  int count() const { return static_cast<int>(stacks_.size()); }

  bool reserveStacks(size_t heapBytes);
  Task* stack(int worker) const { return reinterpret_cast<Task*>(stacks_[worker].start()); }
  void trimStacks();

  // Returns once every worker that joined has left. A job that calls share() must end by steal() giving nothing.
  virtual void run(const std::function<void(int worker)>& job) { job(0); }

  // May hand the oldest tasks of the caller's stack to others, but not all. Returns the stack's new bottom.
  virtual Task* share(int /*worker*/, Task* bottom, Task* /*top*/) { return bottom; }
  // Waits for tasks, puts them on the caller's empty stack, and counts them. Zero once no worker has any.
  virtual size_t steal(int /*worker*/) { return 0; }

 private:
  std::vector<WorkStack> stacks_;
};

// Hands out each of a job's numbered parts once, in ascending order.
class alignas(kCacheLine) Claims {
 public:
  template <typename Action>
  void forEachClaimed(size_t partCount, Action action) {
    for (size_t part = next_++; part < partCount; part = next_++) action(part);
  }

 private:
  std::atomic<size_t> next_ = 0;
};

}  // namespace moka::gc
