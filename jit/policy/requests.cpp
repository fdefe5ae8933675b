#include "jit/policy/requests.h"

#include <sys/resource.h>
#include <unistd.h>

#include "jit/policy/llvm_module.h"
#include "jit/policy/thresholds.h"
#include "runtime/base/flags.h"

namespace moka::jit {
namespace {

// Whether LLVM's thread gives way to the program when all processors are busy. It normally does, because level 3 code
// is nearly as fast. It does not when the program waits for LLVM, or has no level 3 code to run meanwhile.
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

// The queues are created on first use, because their set-up depends on the flags.
Queues& queues() {
  static Queues both;
  return both;
}

}  // namespace

void request(Thread& self, const CompileTask& task) {
  if (!tierAt(task.level).usesLlvm()) return queues().baseline.request(self, task);
  // A loaded profile queues many cheap compilations at once, and these gain more than LLVM's do. So requests for LLVM
  // are ignored until they are done. The method will be requested again if it stays hot.
  if (!task.isTrial() && !flags::LoadProfile.empty() && queues().baseline.hasTasksFromLoadedProfile()) return;
  queues().llvm.request(self, task);
}

void dropUnloadingTasks() {
  queues().baseline.dropUnloadingTasks();
  queues().llvm.dropUnloadingTasks();
}

}  // namespace moka::jit
