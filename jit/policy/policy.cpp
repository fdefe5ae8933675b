// A method moves from the interpreter to level 2, which counts and profiles, then to 3, which only counts, then to 4.
// A trap sends it back to the interpreter, which adds to the profile, and from there it goes to level 3 again.
// A running loop moves up through the interpreter too: it is deoptimised at its header, and enters the better code at
// its next back edge.
#include "jit/policy/policy.h"

#include <sys/resource.h>
#include <unistd.h>

#include "jit/base/output.h"
#include "jit/frontend/compilation.h"
#include "jit/opt/pipeline.h"
#include "jit/policy/callbacks.h"
#include "jit/policy/compile_log.h"
#include "jit/policy/compile_times.h"
#include "jit/policy/driver.h"
#include "jit/policy/llvm_module.h"
#include "jit/policy/observer.h"
#include "jit/policy/thresholds.h"
#include "runtime/base/workbench_flags.h"
#include "runtime/classfile/bytecodes.h"
#include "runtime/classfile/slot_liveness.h"
#include "runtime/code/compile_commands.h"
#include "runtime/code/frame.h"
#include "runtime/code/profile.h"
#include "runtime/code/runtime_calls.h"
#include "runtime/link/constants.h"
#include "runtime/link/metaspace.h"
#include "runtime/link/site.h"

namespace moka::jit {
namespace {

using namespace thresholds;

constexpr int kMaxTrivialSize = 24;
constexpr int kMaxOsrMisses = 100;
// How often one call must use up a loop's counter before the loop gets code of its own. By the present level.
constexpr uint32_t kOverflowsToReplaceLoop[] = {0, 0, 1, 8};

// Straight-line code without calls, casts or new arrays: no profile and no optimiser would improve it.
bool isTrivial(const Method& method) {
  using enum Bytecode;
  constexpr Bytecode kImprovable[] = {checkcast, instanceof, aastore, newarray, anewarray};
  if (method.codeLength > kMaxTrivialSize || method.hasMonitors) return false;
  for (int bci = 0; bci < method.codeLength;) {
    Instruction instruction(method.code(), bci);
    if (instruction.info().has(BytecodeInfo::kBranch | BytecodeInfo::kSwitch | BytecodeInfo::kInvoke) ||
        std::ranges::count(kImprovable, instruction.opcode()) != 0) {
      return false;
    }
    bci = instruction.nextBci();
  }
  return true;
}

uint64_t entriesTo(const CodeRecord& record) {
  const Counter* counter = record.entryCounter;
  if (counter == nullptr) return record.osrEntries;
  return uint64_t{counter->overflows + 1} * callsToLeave(record.code->level) - counter->remaining;
}

// What code of level 3 has executed to use up the counter once, in nodes.
float workOf(const Counter& counter) {
  auto counts = static_cast<float>(counter.bci == Counter::kEntry ? kCallsToTopLevel : kTurnsToTopLevel);
  return counts * counter.owner->estimate.workPerCount;
}

// For LLVM's queue: that work, over the time that compiling the code will take.
float heatOf(const Counter& counter) {
  constexpr float kFixedCostInNodes = 80;
  const CodeRecord& record = *counter.owner;
  return record.code->level < 3 ? 1 : workOf(counter) / (kFixedCostInNodes + record.estimate.size);
}

// LLVM's time grows faster than a graph's size, and it cannot be interrupted. So large code must first prove its worth.
bool hasEarnedNextLevel(const CodeRecord& record) {
  float secondsRun = record.nodesRun * kSecondsPerNodeRun;
  return record.estimate.secondsInLlvm <= kFreeSecondsInLlvm + kSecondsInLlvmPerSecondRun * secondsRun;
}

int levelOf(const CompiledMethod* code) { return code != nullptr ? code->level : 0; }

// Level 3 code is nearly as fast, so when every core is busy the program comes first, unless it waits for LLVM.
bool yieldsToProgram() {
  return flags::BackgroundCompilation && flags::TieredCompilation && flags::CompileTheWorld.empty();
}

BackEnd* newYieldingLlvmBackEnd() {
  constexpr int kNiceness = 5;
  if (yieldsToProgram()) setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + kNiceness);
  return newLlvmBackEnd();
}

class Policy final : public Tiering {
 public:
  void onInvocations(Thread& self, Method& method) override {
    if (method.kind != MethodKind::Bytecode || topLevel() == 0 || compile_commands::isExcluded(method)) {
      method.invocationBudget = method.backEdgeBudget = INT32_MAX;
      return;
    }
    method.invocationBudget = callsToCompile();
    bool isFirstCall = ensureState(method);
    if (flags::mode == flags::Mode::Compiled) return request(self, {&method, levelAfterInterpreter(method)});
    if (isFirstCall) return observer->onFirstCall(method);
    if (!flags::TieredCompilation && method.profile == nullptr && metaspace::hasRoomToRun()) {
      MethodProfile::of(method);
      method.invocationBudget = callsToProfileWithoutTiers();
      return;
    }
    request(self, {&method, levelAfterInterpreter(method)});
  }

  CompiledMethod* onBackEdges(Thread& self, Method& method, int bci, int lockCount, bool canReplace) override {
    bool staysInterpreted = topLevel() == 0 || compile_commands::isExcluded(method);
    method.backEdgeBudget = staysInterpreted ? INT32_MAX : turnsToCompile();
    if (staysInterpreted) return nullptr;
    ensureState(method);
    if (method.compiled == nullptr && flags::TieredCompilation) request(self, {&method, levelAfterInterpreter(method)});
    if (topLevel() >= 3 && method.profile == nullptr && metaspace::hasRoomToRun()) {
      MethodProfile::of(method);
      method.backEdgeBudget = turnsToReplaceLoop();
      return nullptr;
    }
    if (!canReplace || !flags::UseOnStackReplacement || method.liveness().hasSubroutines()) return nullptr;
    if (CompiledMethod* code = enterLoop(method, bci)) return code;
    if (awaitsOtherLoop(method, bci)) return nullptr;
    request(self, {&method, flags::TieredCompilation ? std::min(topLevel(), 3) : topLevel(), bci, lockCount});
    return enterLoop(method, bci);
  }

  void onInvalidated(CompiledMethod& code) override { forget(code); }

  bool offersLoop(const CompiledMethod& code) override {
    std::lock_guard lock(policyMutex());
    return code.method->tierState->osrCodeAt(code.osrBci) == &code;
  }

  void onFreed(CompiledMethod& code) override {
    std::lock_guard lock(policyMutex());
    std::erase(code.method->tierState->osrCode, &code);
    if (code.method->compiled == nullptr) {
      code.method->invocationBudget = flags::mode == flags::Mode::Compiled ? 0 : callsToCompile();
    }
    delete &CodeRecord::of(code);
  }

  void onUnloading(std::span<Class* const> classes) override {
    observer->onUnloading(classes);
    std::lock_guard lock(policyMutex());
    baselineQueue_.dropUnloadingTasks();
    llvmQueue_.dropUnloadingTasks();
    for (Class* klass : classes) {
      for (Method& method : klass->methods) delete method.tierState;
    }
  }

  void onUnexpectedException(Thread& /*self*/, CompiledMethod& code) override {
    // Beyond this, only what no compilation handles is left, such as running out of memory.
    if (code.method->tierState->recompilations <= kRecompilationsToStopSpeculating) retire(code);
  }

  void shutDown() override {
    if (flags::CITime) printCompileTimes();
    endPrinting();
  }

  // The index means something only where several guards share the call.
  void onTrap(Thread& self, int32_t index) {
    Frame frame = Frame::top(self);
    CompiledMethod& code = frame.code();
    auto trap = std::ranges::find(code.image.traps, frame.site().returnOffset, &TrapSite::returnOffset);
    MOKA_CHECK(trap != code.image.traps.end());
    if (trap + 1 != code.image.traps.end() && trap[1].returnOffset == trap->returnOffset) trap += index;
    logTrap(code, *trap);
    if (static_cast<TrapReason>(trap->reason) != TrapReason::Unsupported) {
      recordFailure(*trap->method, trap->bci, trap->reason);
      retire(code);
    }
    frame.deoptimizeOnReturn();
  }

  void onCounter(Thread& self, Counter& counter) {
    CodeRecord& record = *counter.owner;
    CompiledMethod& code = *record.code;
    counter.remaining = counter.bci == Counter::kEntry ? callsToLeave(code.level) : turnsToLeave(code.level);
    counter.overflows++;
    if (code.level == 3) record.nodesRun += workOf(counter);
    if (!hasEarnedNextLevel(record)) return;
    if (counter.bci != Counter::kEntry) return onHotLoop(self, counter);
    if (code.method->compiled == &code)
      request(self, {.method = code.method, .level = code.level + 1, .heat = heatOf(counter)});
  }

  // Code that keeps asking for sites to be linked is compiled again, now that they are.
  void onLateLink(Thread& self) {
    Frame frame = Frame::top(self);
    CompiledMethod& code = frame.code();
    uint32_t limit = kLateLinksToRecompile << std::min<int>(code.method->tierState->recompilations / 2, 16);
    if (++CodeRecord::of(code).lateLinks < limit) return;
    retire(code);
    frame.deoptimizeOnReturn();
  }

  std::string compileOnTrial(Thread& self, Method& method) {
    ensureState(method);
    std::string failure = "there is no room for its metadata, or no thread for the compiler";
    Task task{.method = &method, .level = topLevel(), .trialFailure = &failure};
    queueFor(task).request(self, task);
    return failure;
  }

 private:
  // Returns whether the state is new.
  static bool ensureState(Method& method) {
    if (method.tierState != nullptr) return false;
    std::lock_guard lock(policyMutex());
    if (method.tierState != nullptr) return false;
    method.backEdgeBudget = turnsToCompile();
    __atomic_store_n(&method.tierState, new TierState, __ATOMIC_RELEASE);
    return true;
  }

  static int levelAfterInterpreter(const Method& method) {
    if (!flags::TieredCompilation) return topLevel();
    if (topLevel() == 1 || isTrivial(method)) return 1;
    return method.tierState->hasRipeProfile ? 3 : 2;
  }

  CompileQueue& queueFor(const Task& task) { return task.level == 4 ? llvmQueue_ : baselineQueue_; }

  void request(Thread& self, const Task& task) {
    // A loaded profile brings the cheap compilations all at once, and they gain more. The method will ask again.
    if (task.level == 4 && !flags::LoadProfile.empty() && baselineQueue_.hasForeseenTasks()) return;
    queueFor(task).request(self, task);
  }

  static CompiledMethod* enterLoop(Method& method, int bci) {
    std::lock_guard lock(policyMutex());
    TierState& state = *method.tierState;
    std::erase_if(state.osrCode, [](CompiledMethod* code) { return code->isInvalid.load(); });
    CompiledMethod* code = state.osrCodeAt(bci);
    if (code == nullptr) return nullptr;
    state.osrMisses = 0;
    CodeRecord::of(*code).osrEntries++;
    return code;
  }

  // Code for one loop of a nest serves the others too, if its header comes by soon enough.
  static bool awaitsOtherLoop(Method& method, int bci) {
    std::lock_guard lock(policyMutex());
    TierState& state = *method.tierState;
    for (Task* task : state.tasks) {
      if (task->isOsr() && task->level < 4) return task->osrBci != bci;
    }
    if (state.osrCode.empty() || ++state.osrMisses > kMaxOsrMisses) {
      state.osrMisses = 0;
      return false;
    }
    method.backEdgeBudget = 0;
    return true;
  }

  void onHotLoop(Thread& self, Counter& counter) {
    CodeRecord& record = *counter.owner;
    CompiledMethod& code = *record.code;
    Method& method = *code.method;
    int next = code.level + 1;
    uint64_t entries = entriesTo(record);
    bool isSameCall = std::exchange(counter.entriesAtLastOverflow, entries) == entries;
    counter.overflowsInOneCall = isSameCall ? counter.overflowsInOneCall + 1 : 0;

    // A method that is called again and again soon runs its better code from the start.
    bool canReplace = counter.bci != Feedback::kInlinedLoop && flags::UseOnStackReplacement;
    if (method.compiled == &code && (entries > 1 || !canReplace)) {
      request(self, {.method = &method, .level = next, .heat = heatOf(counter)});
      if (levelOf(method.compiled) < next) return;
    }
    if (!canReplace) return;
    auto hasBetterCode = [&] {
      std::lock_guard lock(policyMutex());
      return levelOf(method.tierState->osrCodeAt(counter.bci)) >= next;
    };
    if (!hasBetterCode() && counter.overflowsInOneCall >= kOverflowsToReplaceLoop[code.level]) {
      request(self, {&method, next, counter.bci, counter.lockCount, heatOf(counter)});
    }
    if (!hasBetterCode()) return;
    method.backEdgeBudget = 0;
    Frame::top(self).deoptimizeOnReturn();
  }

  // Returns false if that was done before.
  static bool forget(CompiledMethod& code) {
    if (CodeRecord::of(code).isRetired.exchange(true)) return false;
    logRetirement(code);
    Method& method = *code.method;
    std::lock_guard lock(policyMutex());
    TierState& state = *method.tierState;
    std::erase(state.osrCode, &code);
    state.recompilations += state.recompilations < UINT16_MAX;
    bool waitsForProfile = flags::mode != flags::Mode::Compiled && code.level >= 3;
    method.invocationBudget = waitsForProfile ? scaled(kCallsToProfileAgain) : 0;
    method.backEdgeBudget = turnsToCompile();
    return true;
  }

  static void retire(CompiledMethod& code) {
    if (forget(code) && !code.isOsr()) retireCode(code);
  }

  CompileQueue baselineQueue_{"Baseline compiler", newBaselineBackEnd};
  CompileQueue llvmQueue_{"LLVM compiler", newYieldingLlvmBackEnd, yieldsToProgram() ? kHeatThatRepaysLlvm : 0};
};

Policy& policy() { return *static_cast<Policy*>(tiering); }

void handleTrap(Thread& self, int32_t index) { policy().onTrap(self, index); }
void handleCounter(Thread& self, Counter* counter) { policy().onCounter(self, *counter); }

Result<Site*> linkLate(Thread& self, Method* method, int32_t bci) {
  Site* site = &siteAt(*method, bci);
  if (site->state != SiteState::Ready) site = MOKA_TRY(linkSite(self, *method, bci));
  policy().onLateLink(self);
  return site;
}

Result<Value> resolveLate(Thread& self, Class* from, int32_t index) {
  Value value = MOKA_TRY(resolveConstant(self, from, index));
  policy().onLateLink(self);
  return value;
}

}  // namespace

CodeAddress callbacks::trap() { return runtimeStub<handleTrap>(); }
CodeAddress callbacks::counterOverflow() { return runtimeStub<handleCounter>(); }
CodeAddress callbacks::linkSite() { return runtimeStub<linkLate>(); }
CodeAddress callbacks::resolveConstant() { return runtimeStub<resolveLate>(); }

std::string compileOnTrial(Thread& self, Method& method) { return policy().compileOnTrial(self, method); }

Tiering* newPolicy(std::string& failure) {
  failure = configurePipelines();
  if (failure.empty()) failure = checkLlvmPipeline();
  return failure.empty() ? new Policy : nullptr;
}

}  // namespace moka::jit
