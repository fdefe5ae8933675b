#include "jit/policy/requests.h"

#include <sys/resource.h>
#include <unistd.h>

#include "jit/policy/driver.h"
#include "jit/policy/llvm_module.h"
#include "jit/policy/saved_code.h"
#include "jit/policy/thresholds.h"
#include "runtime/base/flags.h"
#include "runtime/base/machine.h"
#include "runtime/object/class_group.h"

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

void reuseOrCompile(Thread& self, const CompileTask& task);

struct Queues {
  CompileQueue cache{"AOT loader",
                     [](Thread& self, const CompileTask& task, BackEnd* /*none*/) { reuseOrCompile(self, task); },
                     []() -> BackEnd* { return nullptr; }};
  CompileQueue baseline{"Baseline compiler", compile, newBaselineBackEnd};
  CompileQueue llvm{"LLVM compiler", compile, newYieldingLlvmBackEnd,
                    yieldsToProgram() ? thresholds::kHeatThatRepaysLlvm : 0};
};

std::atomic<bool> isFinishing = false;

// The queues are created on first use, because their set-up depends on the flags.
Queues& queues() {
  static Queues all;
  return all;
}

void reuseOrCompile(Thread& self, const CompileTask& asked) {
  GroupPin pin(asked.method->group());
  if (saved_code::reuse(self, asked) >= saved_code::Outcome::Awaited || asked.level == kInterpreterLevel) return;
  CompileTask task = asked;
  task.isForCache = false;
  if (!tierAt(task.level).usesLlvm()) return queues().baseline.request(self, task);
  // A loaded profile queues many cheap compilations at once, and these gain more than LLVM's do. So requests for LLVM
  // are ignored until they are done. The method will be requested again if it stays hot.
  if (!task.isTrial() && !flags::LoadProfile.empty() && queues().baseline.hasTasksFromLoadedProfile()) return;
  // Installing saved code gains more too.
  if (!task.isTrial() && flags::BackgroundCompilation && saved_code::isWarmingUp()) return;
  queues().llvm.request(self, task);
}

}  // namespace

// Checking and installing saved code takes a twentieth of the time of compiling it. A large program has thousands of
// methods, so that too is done beside it.
void request(Thread& self, const CompileTask& task) {
  if (isFinishing) return;
  static const bool kLoadsBeside = flags::BackgroundCompilation && machine::processorCount() > 1;
  if (!kLoadsBeside || !saved_code::hasCandidate(task)) return reuseOrCompile(self, task);
  CompileTask forCache = task;
  forCache.isForCache = true;
  queues().cache.request(self, forCache);
}

void finishRequests(Thread& self) {
  isFinishing = true;
  queues().cache.drain(self);
  queues().baseline.drain(self);
  queues().llvm.drain(self);
}

void dropUnloadingTasks() {
  queues().cache.dropUnloadingTasks();
  queues().baseline.dropUnloadingTasks();
  queues().llvm.dropUnloadingTasks();
}

}  // namespace moka::jit
