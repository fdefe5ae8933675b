#include "jit/policy/requests.h"

#include <sys/resource.h>
#include <unistd.h>

#include "jit/policy/llvm_module.h"
#include "jit/policy/thresholds.h"
#include "runtime/base/flags.h"

namespace moka::jit {
namespace {

// Level 3 code is nearly as fast, so when every core is busy the program comes first, unless it waits for LLVM.
bool yieldsToProgram() {
  return flags::BackgroundCompilation && flags::TieredCompilation && flags::CompileTheWorld.empty();
}

BackEnd* newYieldingLlvmBackEnd() {
  constexpr int kNiceness = 5;
  if (yieldsToProgram()) setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + kNiceness);
  return newLlvmBackEnd();
}

struct Queues {
  CompileQueue baseline{"Baseline compiler", newBaselineBackEnd};
  CompileQueue llvm{"LLVM compiler", newYieldingLlvmBackEnd, yieldsToProgram() ? thresholds::kHeatThatRepaysLlvm : 0};
};

// Made on first use, when the flags have been read.
Queues& queues() {
  static Queues both;
  return both;
}

}  // namespace

void request(Thread& self, const CompileTask& task) {
  if (!tierAt(task.level).usesLlvm()) return queues().baseline.request(self, task);
  // A loaded profile brings the cheap compilations all at once, and they gain more. The method will ask again.
  if (!task.isTrial() && !flags::LoadProfile.empty() && queues().baseline.hasTasksFromLoadedProfile()) return;
  queues().llvm.request(self, task);
}

void dropUnloadingTasks() {
  queues().baseline.dropUnloadingTasks();
  queues().llvm.dropUnloadingTasks();
}

}  // namespace moka::jit
