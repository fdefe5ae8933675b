// Worker threads that share a pause, and balance their load by work stealing.
//
// A worker's stack is private, so pushing and popping need no synchronisation. When some worker is idle, a busy one
// moves its oldest items, which tend to lead to the most work, to its shelf. A shelf is a small locked buffer that any
// worker may empty.
//
// Invariant: a worker counts as busy while it has an item on its stack or its shelf, or may still claim a part of the
// job. So the job is done once no worker is busy.
#pragma once

#include <memory>

#include "gc/workers.h"
#include "runtime/base/mutex.h"

namespace moka::gc {

class WorkerThreads final : public Workers {
 public:
  explicit WorkerThreads(int count) : Workers(count), shelves_(count) {}

  void run(const std::function<void(int worker)>& job) override;
  WorkItem* share(int worker, WorkItem* bottom, WorkItem* top) override;
  size_t steal(int worker) override;

 private:
  struct alignas(kCacheLine) Shelf {
    std::atomic<bool> hasItems = false;
    Mutex mutex{LockRank::Leaf};
    std::vector<WorkItem> items;
  };

  void startThreads();
  // The main loop of a worker thread: joins each job that is still open, and sleeps between jobs.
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

inline constexpr int64_t kMostCollectorThreads = 256;

// Makes as many as -XX:ParallelGCThreads asks for, or as suit the machine.
std::unique_ptr<Workers> newWorkerThreads();

}  // namespace moka::gc
