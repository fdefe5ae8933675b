// Handles a trap, which is the failure of a speculation in compiled code. It records the failure, so that the next
// compilation does not speculate there, retires the code, and lets the frame continue in the interpreter.
#include <algorithm>

#include "jit/ir/tiers.h"
#include "jit/ir/trap.h"
#include "jit/policy/callbacks.h"
#include "jit/policy/compile_log.h"
#include "jit/policy/retirement.h"
#include "jit/policy/tier_state.h"
#include "runtime/code/code_events.h"
#include "runtime/code/frame.h"
#include "runtime/exec/runtime_calls.h"
#include "runtime/link/metaspace.h"
#include "runtime/object/profile.h"

namespace moka::jit {
namespace {

// Called by the trap stub. Several guards may share one call of the stub, and `index` then says which of them failed.
void onTrap(Thread& self, int32_t index) {
  Frame frame = Frame::top(self);
  CompiledMethod& code = frame.code();
  auto trap = std::ranges::find(code.image.traps, frame.site().returnOffset, &TrapSite::returnOffset);
  MOKA_CHECK(trap != code.image.traps.end());
  if (trap + 1 != code.image.traps.end() && trap[1].returnOffset == trap->returnOffset) trap += index;
  logTrap(code, *trap);
  events::speculationFailed.announce(self, code, *trap, nameOf(static_cast<TrapReason>(trap->reason)));
  if (static_cast<TrapReason>(trap->reason) != TrapReason::Unsupported && CodeRecord::of(code).trapsToForgive-- <= 0) {
    recordFailure(*trap->method, trap->bci, trap->reason);
    // Saved code may have run without a profile. The interpreter needs one, to note what happens instead.
    if (CodeRecord::of(code).savedAs != nullptr && tierAt(code.level).optimizes && metaspace::hasRoomToRun())
      MethodProfile::of(*trap->method);
    retire(code);
  }
  frame.deoptimizeOnReturn();
}

}  // namespace

CodeAddress callbacks::trap() { return runtimeStub<onTrap>(); }

}  // namespace moka::jit
