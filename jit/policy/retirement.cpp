#include "jit/policy/retirement.h"

#include <algorithm>

#include "jit/policy/compile_log.h"
#include "jit/policy/saved_code.h"
#include "jit/policy/thresholds.h"
#include "jit/policy/tier_state.h"

namespace moka::jit {

using namespace thresholds;

namespace {

// Whether a breakpoint, a watch or a redefinition has made the code useless. That is no sign of a wrong speculation.
bool isOutdatedByAgent(const CompiledMethod& code) {
  return code.isInvalid && std::ranges::any_of(code.references.bodies, [](const Method* body) {
           return body->reasonsToInterpret > 0 || !body->isCurrent();
         });
}

}  // namespace

bool recordRetirement(CompiledMethod& code) {
  if (CodeRecord::of(code).isRetired.exchange(true)) return false;
  logRetirement(code);
  saved_code::noteRetired(CodeRecord::of(code));
  Method& method = *code.method;
  std::lock_guard lock(policyMutex);
  TierState& state = TierState::of(method);
  std::erase(state.osrCode, &code);
  if (state.recompilations < UINT16_MAX && !isOutdatedByAgent(code)) state.recompilations++;
  bool waitsForProfile = flags::mode != flags::Mode::Compiled && tierAt(code.level).optimizes;
  method.invocationBudget = waitsForProfile ? scaled(kCallsToProfileAgain) : 0;
  method.backEdgeBudget = turnsToCompile();
  return true;
}

void retire(CompiledMethod& code) {
  if (recordRetirement(code) && !code.isOsr()) retireCode(code);
}

}  // namespace moka::jit
