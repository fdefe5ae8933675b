// The methods that wait for a compiler, and the thread that compiles them, hottest first.
#pragma once

#include <condition_variable>
#include <set>

#include "jit/ir/back_end.h"
#include "jit/policy/processor_demand.h"
#include "jit/policy/tier_state.h"
#include "runtime/base/result.h"

namespace moka::jit {

struct CompileTask {
  Method* method;
  int level;
  int osrBci = CompiledMethod::kNotOsr;
  int osrLockCount = 0;
  float heat = 1;  // The sum over all requests for it, of which older ones count less.
  int64_t lastAskedNanos = 0;
  uint64_t arrival = 0;  // Its place among the tasks that the queue has received.
  // Set for a trial, whose code is thrown away, and for which the asker waits. Receives why it failed, or nothing.
  Checked<>* trialOutcome = nullptr;

  bool isOsr() const { return osrBci != CompiledMethod::kNotOsr; }
  bool isTrial() const { return trialOutcome != nullptr; }
};

class CompileQueue {
 public:
  // `newBackEnd` runs on the compiler thread. If it returns null, every task is refused.
  // While no processor is spare, a task waits until it has `heatWhenBusy`.
  CompileQueue(const char* threadName, BackEnd* (*newBackEnd)(), float heatWhenBusy = 0)
      : threadName_(threadName), newBackEnd_(newBackEnd), heatWhenBusy_(heatWhenBusy) {}

  // Adds the task, or heats the same one. Without -XX:+BackgroundCompilation, waits until it is done.
  void request(Thread& self, const CompileTask& task);

  // Whether a method that a loaded profile knows to be hot still waits for its first code.
  bool hasTasksFromLoadedProfile() const;

  // With policyMutex: drops the tasks of classes that a full collection did not reach.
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
  BackEnd* (*newBackEnd_)();
  float heatWhenBusy_;
  bool hasThread_ = false;
  uint64_t arrivals_ = 0;
  Tasks waiting_;
  std::condition_variable_any hasWork_;
  std::condition_variable_any hasFinished_;
};

}  // namespace moka::jit
