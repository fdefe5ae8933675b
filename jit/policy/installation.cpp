#include "jit/policy/installation.h"

#include "jit/ir/tiers.h"
#include "jit/policy/code_listing.h"
#include "jit/policy/compile_counts.h"
#include "jit/policy/saved_code.h"
#include "runtime/code/code_cache.h"

namespace moka::jit {
namespace {

// Records newly installed code in its method's TierState. For a loop's code it also clears the back-edge budget, so
// that the interpreter looks for the code at its next back edge.
void publish(CompiledMethod* code) {
  announceToPerf(*code);
  std::lock_guard lock(policyMutex);
  TierState& state = TierState::of(*code->method);
  if (code->isOsr()) {
    std::erase(state.osrCode, state.osrCodeAt(code->osrBci));
    state.osrCode.push_back(code);
    code->method->backEdgeBudget = 0;
  } else if (tierAt(code->level).optimizes) {
    state.optimized = CodeRecord::of(*code).estimate;
    state.hasMatureProfile = true;
  }
}

}  // namespace

int nextCompileId() {
  static std::atomic<int> lastId = 0;
  return ++lastId;
}

bool isSuperseded(const CompileTask& task) {
  std::lock_guard lock(policyMutex);
  CompiledMethod* present =
      task.isOsr() ? TierState::of(*task.method).osrCodeAt(task.osrBci) : task.method->compiled.load();
  return present != nullptr && present->level >= task.level;
}

CompiledMethod* install(const CompileTask& task, int id, std::unique_ptr<CompiledMethod>& code,
                        std::unique_ptr<CodeRecord>& record, std::span<const Assumption> assumptions) {
  code->method = task.method;
  code->id = id;
  code->level = task.level;
  code->osrBci = task.osrBci;
  code->record = record.get();
  record->code = code.get();
  if (isSuperseded(task) || !installCode(code.get(), assumptions)) {
    countDiscarded(task);
    code_cache::release(code->image.start, code->image.size);
    return nullptr;
  }
  countInstalled(task, code->image);
  publish(record.release()->code);
  return code.release();
}

CodeEstimate estimateOf(Method& method) {
  if (TierState* state = TierState::find(method)) {
    std::lock_guard lock(policyMutex);
    if (state->optimized.size != 0) return state->optimized;
  }
  return saved_code::estimateOf(method);
}

}  // namespace moka::jit
