// Threads that help with a pause, and steal each other's tasks.
//
// A worker's stack is private, so pushing and popping need no fence. While some worker is idle, a busy one moves its
// oldest tasks, which tend to lead to the most work, to its shelf. Any worker may empty any shelf.
//
// Invariant: a worker counts as busy while it has a task, on its stack or its shelf, or may still claim a part of the
// job. So the job is done once none is busy.
#pragma once

#include "gc/workers.h"
#include "runtime/base/mutex.h"

namespace moka::gc {

class WorkerThreads final : public Workers {
 public:
  explicit WorkerThreads(int count) : Workers(count), shelves_(count) {}

  void run(const std::function<void(int worker)>& job) override;
  Task* share(int worker, Task* bottom, Task* top) override;
  size_t steal(int worker) override;

 private:
  struct alignas(kCacheLine) Shelf {
    std::atomic<bool> hasTasks = false;
    Mutex mutex{LockRank::Leaf};
    std::vector<Task> tasks;
  };

  void startThreads();
  void serve();
  bool tryJoin();
  size_t takeFrom(Shelf& shelf, int worker);

  std::vector<Shelf> shelves_;
  bool areStarted_ = false;
  std::atomic<int> lastIndex_ = 0;
  const std::function<void(int)>* job_ = nullptr;
  std::atomic<int32_t> jobNumber_ = 0;  // The threads sleep until it changes.
  std::atomic<int32_t> gate_ = 0;       // The number of threads in the job, plus kOpen while more may join.
  alignas(kCacheLine) std::atomic<int> busy_ = 0;
  std::atomic<int> idle_ = 0;
};

}  // namespace moka::gc
