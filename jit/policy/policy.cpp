// The tiering policy's answers to the calls of the interpreter and the runtime: see the Tiering interface.
//
// A method moves from the interpreter to level 2, which counts and profiles, then to level 3, which only counts, and
// then to level 4. A trap sends it back to the interpreter, which adds to the profile, and from there it goes to level
// 3 again.
#include "jit/policy/policy.h"

#include "jit/base/output.h"
#include "jit/opt/pipeline.h"
#include "jit/policy/compile_times.h"
#include "jit/policy/compiler_events.h"
#include "jit/policy/driver.h"
#include "jit/policy/llvm_module.h"
#include "jit/policy/loop_entry.h"
#include "jit/policy/requests.h"
#include "jit/policy/retirement.h"
#include "jit/policy/saved_code.h"
#include "jit/policy/thresholds.h"
#include "runtime/base/flags.h"
#include "runtime/bytecode/bytecodes.h"
#include "runtime/link/metaspace.h"
#include "runtime/object/compile_commands.h"
#include "runtime/object/events.h"
#include "runtime/object/profile.h"
#include "runtime/thread/safepoint.h"

namespace moka::jit {
namespace {

using namespace thresholds;

constexpr int kMaxTrivialSize = 24;

// Whether the method is short, straight-line code without calls, casts or new arrays. Neither a profile nor the
// optimiser would improve such a method, so it is compiled once, at level 1.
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

bool staysInterpreted(const Method& method) {
  return topLevel() == kInterpreterLevel || compile_commands::isExcluded(method);
}

// Gives the method a TierState if it has none. Returns true if this call created it.
bool ensureState(Method& method) {
  if (TierState::find(method) != nullptr) return false;
  std::lock_guard lock(policyMutex);
  if (TierState::find(method) != nullptr) return false;
  method.backEdgeBudget = turnsToCompile();
  TierState::create(method);
  return true;
}

// Chooses the level at which a method that is now interpreted is compiled next.
int levelAfterInterpreter(const Method& method) {
  if (!flags::TieredCompilation) return topLevel();
  if (topLevel() == kSimpleLevel || isTrivial(method)) return kSimpleLevel;
  return TierState::of(method).hasMatureProfile ? kOptimizingLevel : kProfilingLevel;
}

// Asks for the method's saved code after a few calls, and then after ever more, while that may yet come to fit. Returns
// false once the method should take the usual way.
bool triesSavedCode(Thread& self, Method& method, bool isFirstCall) {
  std::atomic<uint16_t>& callsUntilRetry = TierState::of(method).callsUntilRetry;
  int32_t calls = isFirstCall ? scaled(kCallsToAskCache) : 2 * callsUntilRetry.exchange(0);
  CompileTask task{&method, kInterpreterLevel};
  if (calls == 0 || calls >= std::min(callsToCompile(), INT16_MAX) || !saved_code::hasCandidate(task)) return false;
  callsUntilRetry = calls;
  method.invocationBudget = calls - 1;
  if (!isFirstCall) request(self, task);
  return true;
}

class Policy final : public Tiering {
 public:
  void onInvocations(Thread& self, Method& method) override {
    if (method.kind != MethodKind::Bytecode || staysInterpreted(method)) {
      method.invocationBudget = method.backEdgeBudget = INT32_MAX;
      return;
    }
    method.invocationBudget = callsToCompile();
    bool isFirstCall = ensureState(method);
    if (flags::mode == flags::Mode::Compiled) return request(self, {&method, levelAfterInterpreter(method)});
    if (isFirstCall) compiler_events::firstCall.announce(method);
    if (triesSavedCode(self, method, isFirstCall) || isFirstCall) return;
    if (!flags::TieredCompilation && method.profile == nullptr && metaspace::hasRoomToRun()) {
      MethodProfile::of(method);
      method.invocationBudget = callsToProfileWithoutTiers();
      return;
    }
    request(self, {&method, levelAfterInterpreter(method)});
  }

  CompiledMethod* onBackEdges(Thread& self, Method& method, int bci, int lockCount, bool canReplace) override {
    if (staysInterpreted(method)) {
      method.backEdgeBudget = INT32_MAX;
      return nullptr;
    }
    method.backEdgeBudget = turnsToCompile();
    ensureState(method);
    if (method.compiled == nullptr && flags::TieredCompilation) request(self, {&method, levelAfterInterpreter(method)});
    if (tierAt(topLevel()).optimizes && method.profile == nullptr && metaspace::hasRoomToRun()) {
      MethodProfile::of(method);
      method.backEdgeBudget = turnsToReplaceLoop();
      return nullptr;
    }
    return canReplace ? codeForLoop(self, method, bci, lockCount) : nullptr;
  }

  void onInvalidated(const WorldStopped& /*world*/, CompiledMethod& code) override { recordRetirement(code); }

  bool offersLoop(const WorldStopped& /*world*/, const CompiledMethod& code) override {
    std::lock_guard lock(policyMutex);
    return TierState::of(*code.method).osrCodeAt(code.osrBci) == &code;
  }

  void onFreed(const WorldStopped& /*world*/, CompiledMethod& code) override {
    std::lock_guard lock(policyMutex);
    std::erase(TierState::of(*code.method).osrCode, &code);
    if (code.method->compiled == nullptr) {
      code.method->invocationBudget = flags::mode == flags::Mode::Compiled ? 0 : callsToCompile();
    }
    delete &CodeRecord::of(code);
  }

  void onUnexpectedException(Thread& /*self*/, CompiledMethod& code) override {
    // Recompile, so that the new code handles the exception. Past this limit the code no longer speculates, so the
    // exception is one that no compilation handles, such as running out of memory, and recompiling would not help.
    if (TierState::of(*code.method).recompilations <= kRecompilationsToStopSpeculating) retire(code);
  }
};

// Drops the queued tasks and frees the TierStates of the classes that are being unloaded.
void forgetUnloadingMethods(const WorldStopped& /*world*/, const Unloading& unloading) {
  if (tiering == nullptr) return;
  std::lock_guard lock(policyMutex);
  dropUnloadingTasks();
  for (ClassVersion* version : unloading.versions) {
    for (Method& method : version->methods) delete TierState::find(method);
  }
}

void finish(Thread& self) {
  if (tiering == nullptr) return;
  if (!flags::LLVMPlugin.empty()) {
    SafeScope safe(self);
    stopUsingSystemLlvm();
  }
  if (flags::CITime) printCompileTimes();
  endPrinting();
}

const Subscription kOnUnloading(events::classesUnloading, forgetUnloadingMethods);
const Subscription kOnExit(events::exiting, finish);

}  // namespace

Checked<> compileOnTrial(Thread& self, Method& method) {
  ensureState(method);
  // This stays the outcome only if the task is dropped before a compiler starts on it.
  Checked<> outcome = Problem{"there is no room for its metadata, or no thread for the compiler"};
  CompileTask task{.method = &method,
                   .level = saved_code::compilesAheadOfTime() ? levelAfterInterpreter(method) : topLevel(),
                   .trialOutcome = &outcome};
  request(self, task);
  return outcome;
}

Checked<std::unique_ptr<Tiering>> newPolicy() {
  MOKA_TRY(configurePipelines());
  MOKA_TRY(checkLlvmPipeline());
  return {std::make_unique<Policy>()};
}

}  // namespace moka::jit
