#include "jit/policy/loop_entry.h"

#include "jit/policy/driver.h"
#include "jit/policy/requests.h"
#include "runtime/base/flags.h"
#include "runtime/bytecode/slot_liveness.h"

namespace moka::jit {
namespace {

constexpr int kMaxOsrMisses = 100;

// Returns the loop's code, if it has any for a frame with that many locks, and counts the entry.
CompiledMethod* enterLoop(Method& method, int bci, int lockCount) {
  std::lock_guard lock(policyMutex);
  TierState& state = TierState::of(method);
  std::erase_if(state.osrCode, [](CompiledMethod* code) { return code->isInvalid.load(); });
  CompiledMethod* code = state.osrCodeAt(bci);
  if (code == nullptr || code->osrLockCount != lockCount) return nullptr;
  state.osrMisses = 0;
  CodeRecord::of(*code).osrEntries++;
  return code;
}

// Whether to keep interpreting until the header of another loop, which has code or soon will, instead of compiling this
// one. In a nest of loops the code for one serves them all, provided that its header is reached soon enough.
bool awaitsOtherLoop(Method& method, int bci) {
  std::lock_guard lock(policyMutex);
  TierState& state = TierState::of(method);
  for (CompileTask* task : state.tasks) {
    if (task->isOsr() && !tierAt(task->level).usesLlvm()) return task->osrBci != bci;
  }
  if (state.osrCode.empty() || ++state.osrMisses > kMaxOsrMisses) {
    state.osrMisses = 0;
    return false;
  }
  method.backEdgeBudget = 0;
  return true;
}

}  // namespace

CompiledMethod* codeForLoop(Thread& self, Method& method, int bci, int lockCount) {
  if (!flags::UseOnStackReplacement || method.liveness().hasSubroutines()) return nullptr;
  if (CompiledMethod* code = enterLoop(method, bci, lockCount)) return code;
  if (awaitsOtherLoop(method, bci)) return nullptr;
  int level = flags::TieredCompilation ? std::min(topLevel(), kOptimizingLevel) : topLevel();
  request(self, {&method, level, bci, lockCount});
  return enterLoop(method, bci, lockCount);
}

}  // namespace moka::jit
