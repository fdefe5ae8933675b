#include "jit/policy/compile_queue.h"

#include <malloc.h>

#include <algorithm>
#include <thread>

#include "jit/policy/compile_log.h"
#include "jit/policy/llvm_module.h"
#include "jit/policy/saved_code.h"
#include "runtime/base/flags.h"
#include "runtime/base/log.h"
#include "runtime/base/machine.h"
#include "runtime/exec/thread_life.h"
#include "runtime/object/class_group.h"
#include "runtime/thread/safepoint.h"
#include "runtime/thread/threads.h"

namespace moka::jit {
namespace {

constexpr size_t kCompilerStackSize = size_t{16} << 20;
constexpr float kCooling = 0.9F;
constexpr float kHeatOfWaiting = 1000;
// A task for on-stack replacement is skipped if it has not been requested for this long, since its loop has probably
// ended.
constexpr int64_t kStaleLoopNanos = 50'000'000;
constexpr std::chrono::milliseconds kRestWhenBusy{20};
// A compiler that has not worked for this long gives back the memory that it does not need meanwhile.
constexpr std::chrono::seconds kIdleBeforeTrimming{2};

// Counts one more request for a method that a loaded profile knows to be hot, and returns whether the caller should now
// block until it is compiled. Repeated requests mean that the program's threads leave the compiler little CPU time, and
// then they do better to wait for it than to go on interpreting.
bool callerShouldWait(const CompileTask& task) {
  uint8_t& requestsUntilWaiting = TierState::of(*task.method).requestsUntilWaiting;
  if (requestsUntilWaiting == 0 || tierAt(task.level).usesLlvm() || task.method->compiled != nullptr) return false;
  if (requestsUntilWaiting > 1) requestsUntilWaiting--;
  return requestsUntilWaiting == 1;
}

// Returns the waiting or running task that does the same job as `like`, or null.
CompileTask* findPending(const CompileTask& like) {
  for (CompileTask* task : TierState::of(*like.method).tasks) {
    if (task->level == like.level && task->osrBci == like.osrBci && task->trialOutcome == like.trialOutcome &&
        task->isForCache == like.isForCache)
      return task;
  }
  return nullptr;
}

}  // namespace

void CompileQueue::request(Thread& self, const CompileTask& task) {
  bool needsThread;
  bool waits = task.isTrial() || !flags::BackgroundCompilation;
  {
    std::lock_guard lock(policyMutex);
    TierState& state = TierState::of(*task.method);
    if (!task.isTrial() && (state.refusedLevels >> task.level & 1) != 0) return;
    CompileTask* pending = findPending(task);
    if (pending == nullptr) {
      pending = new CompileTask(task);
      pending->arrival = arrivals_++;
      waiting_.insert(pending);
      state.tasks.push_back(pending);
      hasWork_.notify_one();
    } else {
      addHeat(pending, task.heat);
    }
    if (callerShouldWait(task)) {
      waits = true;
      addHeat(pending, kHeatOfWaiting);
    }
    pending->lastAskedNanos = log::uptimeNanos();
    needsThread = !std::exchange(hasThread_, true);
  }
  if (needsThread) {
    auto body = [](Thread& compiler, void* queue) { static_cast<CompileQueue*>(queue)->serve(compiler); };
    if (!threads::startInternal(threadName_, kCompilerStackSize, body, this)) dropAllTasks();
  }
  if (!waits) return;
  SafeScope safe(self);
  std::unique_lock lock(policyMutex);
  hasFinished_.wait(lock, [&] { return findPending(task) == nullptr; });
}

bool CompileQueue::hasTasksFromLoadedProfile() const {
  std::lock_guard lock(policyMutex);
  return std::ranges::any_of(
      waiting_, [](const CompileTask* task) { return TierState::of(*task->method).requestsUntilWaiting != 0; });
}

void CompileQueue::drain(Thread& self) {
  isDraining_ = true;
  SafeScope safe(self);
  std::unique_lock lock(policyMutex);
  while (!waiting_.empty() || isCompiling_)
    hasFinished_.wait_for(lock, kRestWhenBusy);  // Unloading drops tasks silently.
}

void CompileQueue::dropUnloadingTasks() {
  std::erase_if(waiting_, [](CompileTask* task) {
    if (task->method->group().isReached) return false;
    delete task;
    return true;
  });
}

// Blocks until there is a task to compile now: one with at least heatWhenBusy_, or any if a processor is spare.
void CompileQueue::awaitWorthwhileTask(Thread& self, ProcessorDemand& demand) {
  SafeScope safe(self);
  if (heatWhenBusy_ != 0) demand.afterWork(ProcessorDemand::Clocks::now());
  auto trimTime = std::chrono::steady_clock::now() + kIdleBeforeTrimming;
  for (bool hasTrimmed = false;;) {
    if (!hasTrimmed && std::chrono::steady_clock::now() >= trimTime) {
      saved_code::saveWhileIdle();
      malloc_trim(0);
      if (usesLlvm_) releaseLlvmPages();
      hasTrimmed = true;
    }
    std::unique_lock lock(policyMutex);
    auto hasTask = [this] { return !waiting_.empty(); };
    if (hasTrimmed) hasWork_.wait(lock, hasTask);
    if (!hasWork_.wait_until(lock, trimTime, hasTask)) continue;
    if (heatWhenBusy_ == 0 || isDraining_) return;
    bool hasHotTask = (*waiting_.begin())->heat >= heatWhenBusy_;
    lock.unlock();  // Reading the process's CPU clock is slow when there are many threads.
    demand.afterRest(ProcessorDemand::Clocks::now());
    if (hasHotTask || demand.leavesSpareProcessor(saved_code::sparedLlvmNanos())) return;
    std::this_thread::sleep_for(kRestWhenBusy);
  }
}

// Raises a task's heat, and moves it to its new place in the queue. A task that is being compiled is not in the queue,
// and stays out of it.
void CompileQueue::addHeat(CompileTask* task, float heat) {
  Tasks::node_type node = waiting_.extract(task);
  task->heat += heat;
  waiting_.insert(std::move(node));
}

// Lets the heat of the waiting tasks decay, so that recent requests count more than old ones. Heat never falls below
// that of one request, and tasks at that floor are not visited. So the cost is a few steps for each request, however
// long the queue is.
void CompileQueue::cool() {
  Tasks cooled;
  while (!waiting_.empty() && (*waiting_.begin())->heat > 1) {
    Tasks::node_type node = waiting_.extract(waiting_.begin());
    node.value()->heat = std::max(node.value()->heat * kCooling, 1.0F);
    cooled.insert(cooled.end(), std::move(node));
  }
  waiting_.merge(cooled);
}

// Removes the hottest task from the queue and returns it, or null if class unloading has emptied the queue meanwhile.
// Nothing keeps the task's class loaded until compile() does, so the caller must reach no safepoint before that.
CompileTask* CompileQueue::takeHottest() {
  std::lock_guard lock(policyMutex);
  if (waiting_.empty()) return nullptr;
  CompileTask* task = waiting_.extract(waiting_.begin()).value();
  cool();
  isCompiling_ = true;
  return task;
}

// Frees a task that has left the queue, and wakes the threads that wait for it.
void CompileQueue::finish(CompileTask* task) {
  std::lock_guard lock(policyMutex);
  std::erase(TierState::of(*task->method).tasks, task);
  TierState::of(*task->method).requestsUntilWaiting = 0;
  delete task;
  isCompiling_ = false;
  hasFinished_.notify_all();
}

// Empties the queue, because the compiler's thread could not be started. Nothing is lost: the methods will be requested
// again while they stay hot, and by then the system may have room for another thread.
void CompileQueue::dropAllTasks() {
  Tasks tasks;
  {
    std::lock_guard lock(policyMutex);
    tasks.swap(waiting_);
    hasThread_ = false;
  }
  for (CompileTask* task : tasks) {
    logCompilation(*task, 0, "COMPILE POSTPONED: the compiler's thread cannot be started");
    finish(task);
  }
}

// The body of the compiler thread.
void CompileQueue::serve(Thread& self) {
  BackEnd* backEnd = [&] {
    SafeScope safe(self);
    return newBackEnd_();
  }();
  ProcessorDemand demand(machine::processorShare(), ProcessorDemand::Clocks::now());
  while (true) {
    awaitWorthwhileTask(self, demand);
    CompileTask* task = takeHottest();
    if (task == nullptr) continue;
    usesLlvm_ = tierAt(task->level).usesLlvm() && !task->isForCache;
    bool isStale = task->isOsr() && flags::BackgroundCompilation && !isDraining_ &&
                   log::uptimeNanos() - task->lastAskedNanos > kStaleLoopNanos;
    if (!isStale) work_(self, *task, backEnd);
    finish(task);
  }
}

}  // namespace moka::jit
