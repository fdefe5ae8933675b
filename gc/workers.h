// The threads that do the work of a pause. The base class has only worker 0, which is the thread that stopped the
// world. WorkerThreads adds more.
//
// Any other worker may join a job late, twice or not at all. So a job must not assign work to particular workers: they
// claim it or steal it.
#pragma once

#include <atomic>
#include <functional>
#include <vector>

#include "gc/work_stack.h"

namespace moka::gc {

// An entry of a work stack: the address of an object, of a slot, or of a slice of slots.
using WorkItem = uintptr_t;

class Workers {
 public:
  // A worker calls share() each time that it has processed this many items.
  static constexpr int kItemsPerOffer = 128;

  explicit Workers(int count = 1) : stacks_(count) {}
  virtual ~Workers() = default;

  int count() const { return static_cast<int>(stacks_.size()); }

  bool reserveStacks(size_t heapBytes);
  WorkItem* stack(int worker) const { return reinterpret_cast<WorkItem*>(stacks_[worker].start()); }
  void trimStacks();

  // Runs the job on the workers, and returns once every worker that joined has left. A job that calls share() must go
  // on until steal() returns zero.
  virtual void run(const std::function<void(int worker)>& job) { job(0); }

  // Offers some of the oldest items of the caller's stack to idle workers, always leaving at least one. Returns the
  // stack's new bottom.
  virtual WorkItem* share(int /*worker*/, WorkItem* bottom, WorkItem* /*top*/) { return bottom; }
  // Waits for another worker to offer items, puts them on the caller's empty stack, and returns their number. Returns
  // zero once no worker has any left.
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
