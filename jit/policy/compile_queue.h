// A queue of compilation tasks, with the thread that works through it. The hottest task is compiled first.
#pragma once

#include <condition_variable>
#include <set>

#include "jit/ir/back_end.h"
#include "jit/policy/processor_demand.h"
#include "jit/policy/tier_state.h"
#include "runtime/base/result.h"

namespace moka::jit {

// A request to compile a method at one level: the whole method, or for on-stack replacement from the loop at `osrBci`.
struct CompileTask {
  Method* method;
  int level;
  int osrBci = CompiledMethod::kNotOsr;
  int osrLockCount = 0;
  float heat = 1;  // Its priority. Each request adds to it, and it decays whenever another task is taken.
  int64_t lastAskedNanos = 0;
  uint64_t arrival = 0;  // Its sequence number in the queue, which orders tasks of equal heat.
  // Non-null for a trial compilation, whose code is thrown away: see compileOnTrial(). The requesting thread waits, and
  // the compiler stores the outcome here.
  Checked<>* trialOutcome = nullptr;
  bool isForCache = false;  // It is in the queue of the thread that installs saved code: see requests.cpp.

  bool isOsr() const { return osrBci != CompiledMethod::kNotOsr; }
  bool isTrial() const { return trialOutcome != nullptr; }
};

class CompileQueue {
 public:
  using Work = void (*)(Thread& self, const CompileTask& task, BackEnd* backEnd);

  // The thread does `work` for each task, with the back end that it has made by `newBackEnd`, which may give null.
  // While the program keeps all processors busy, only tasks with at least `heatWhenBusy` are compiled.
  CompileQueue(const char* threadName, Work work, BackEnd* (*newBackEnd)(), float heatWhenBusy = 0)
      : threadName_(threadName), work_(work), newBackEnd_(newBackEnd), heatWhenBusy_(heatWhenBusy) {}

  // Queues the task, or adds its heat to an equal task that is already pending. Waits until the task is done if it is a
  // trial, if background compilation is off, or if TierState::requestsUntilWaiting has run out.
  void request(Thread& self, const CompileTask& task);

  // Whether the queue holds a method that a loaded profile knows to be hot, and that still waits for its first code.
  bool hasTasksFromLoadedProfile() const;

  // Has every task compiled, however busy the program is, and waits until none is left.
  void drain(Thread& self);

  // Drops the waiting tasks of classes that are being unloaded. The caller holds policyMutex.
  void dropUnloadingTasks();

 private:
  struct HotterOrOlder {
    bool operator()(const CompileTask* first, const CompileTask* second) const {
      return first->heat != second->heat ? first->heat > second->heat : first->arrival < second->arrival;
    }
  };
  using Tasks = std::set<CompileTask*, HotterOrOlder>;

  void addHeat(CompileTask* task, float heat);
  void cool();
  [[noreturn]] void serve(Thread& self);
  void awaitWorthwhileTask(Thread& self, ProcessorDemand& demand);
  CompileTask* takeHottest();
  void finish(CompileTask* task);
  void dropAllTasks();

  const char* threadName_;
  Work work_;
  BackEnd* (*newBackEnd_)();
  float heatWhenBusy_;
  bool hasThread_ = false;
  bool isCompiling_ = false;
  std::atomic<bool> isDraining_ = false;
  bool usesLlvm_ = false;  // Known once it has had a task.
  uint64_t arrivals_ = 0;
  Tasks waiting_;
  std::condition_variable_any hasWork_;
  std::condition_variable_any hasFinished_;
};

}  // namespace moka::jit
