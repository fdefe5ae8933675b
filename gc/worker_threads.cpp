#include "gc/worker_threads.h"

#include <fmt/core.h>
#include <pthread.h>

#include <algorithm>
#include <utility>

#include "runtime/base/machine.h"
#include "runtime/base/patience.h"
#include "runtime/thread/futex.h"

namespace moka::gc {
namespace {

constexpr int32_t kOpen = 1 << 30;
constexpr std::ptrdiff_t kShelfItems = 4096;

}  // namespace

// The threads are started at the first pause, so that a short program never pays for them. If the system refuses a
// thread, the others do its share.
void WorkerThreads::startThreads() {
  for (int i = 1; i < count(); i++) {
    auto body = [](void* self) -> void* {
      static_cast<WorkerThreads*>(self)->serve();
      return nullptr;
    };
    if (pthread_t thread; pthread_create(&thread, nullptr, body, this) == 0) pthread_detach(thread);
  }
}

void WorkerThreads::serve() {
  int worker = ++lastIndex_;
  pthread_setname_np(pthread_self(), fmt::format("GC Thread#{}", worker).c_str());
  for (;;) {
    int32_t seen = jobNumber_;
    if (tryJoin()) {
      busy_++;
      (*job_)(worker);
      gate_--;
    }
    while (jobNumber_ == seen) futexWait(jobNumber_, seen);
  }
}

bool WorkerThreads::tryJoin() {
  for (int32_t gate = gate_; (gate & kOpen) != 0;) {
    if (gate_.compare_exchange_weak(gate, gate + 1)) return true;
  }
  return false;
}

// Opens the job to the workers, takes part as worker 0, and then waits for those that joined. A thread that has not
// woken up by then is not waited for.
void WorkerThreads::run(const std::function<void(int worker)>& job) {
  if (!std::exchange(areStarted_, true)) startThreads();
  job_ = &job;
  busy_ = 1;
  gate_ = kOpen;
  jobNumber_++;
  futexWake(jobNumber_, INT32_MAX);
  job(0);
  gate_ -= kOpen;
  for (Patience patience; gate_ != 0;) patience.wait();
}

WorkItem* WorkerThreads::share(int worker, WorkItem* bottom, WorkItem* top) {
  Shelf& shelf = shelves_[worker];
  if (idle_.load(std::memory_order_relaxed) == 0 || top - bottom < 2 || shelf.hasItems) return bottom;
  WorkItem* kept = bottom + std::min((top - bottom) / 2, kShelfItems);
  std::lock_guard lock(shelf.mutex);
  shelf.items.assign(bottom, kept);
  shelf.hasItems = true;
  return kept;
}

size_t WorkerThreads::takeFrom(Shelf& shelf, int worker) {
  std::lock_guard lock(shelf.mutex);
  if (!shelf.hasItems) return 0;
  std::ranges::copy(shelf.items, stack(worker));
  shelf.hasItems = false;
  return shelf.items.size();
}

size_t WorkerThreads::steal(int worker) {
  size_t taken = takeFrom(shelves_[worker], worker);
  if (taken != 0) return taken;
  idle_++;
  busy_--;
  for (Patience patience; busy_ != 0; patience.wait()) {
    for (int i = 1; taken == 0 && i < count(); i++) {
      Shelf& shelf = shelves_[(worker + i) % count()];
      if (!shelf.hasItems) continue;
      // Count as busy before taking the items. Otherwise their owner could find its shelf empty and conclude that the
      // job is done.
      busy_++;
      taken = takeFrom(shelf, worker);
      if (taken == 0) busy_--;
    }
    if (taken != 0) break;
  }
  idle_--;
  return taken;
}

// One worker for each processor up to 8, and fewer beyond that, because a large machine runs out of memory bandwidth
// before it runs out of processors.
std::unique_ptr<Workers> newWorkerThreads() {
  constexpr int kFullyUsed = 8;
  int processors = machine::processorCount();
  if (flags::ParallelGCThreads == 0)
    flags::ParallelGCThreads = processors <= kFullyUsed ? processors : kFullyUsed + (processors - kFullyUsed) * 5 / 8;
  flags::ParallelGCThreads = std::min(flags::ParallelGCThreads, kMostCollectorThreads);
  return std::make_unique<WorkerThreads>(flags::ParallelGCThreads);
}

}  // namespace moka::gc
