// The C++ functions through which interpreted code reports to a debugger: see runtime/exec/debugging/interests.h.
#pragma once

#include "runtime/base/result.h"
#include "runtime/code/frame.h"
#include "runtime/thread/thread.h"

namespace moka::interp {

// Reports whatever is wanted about the top frame's next bytecode, and carries out a debugger's request. Returns null to
// go on at the frame's bcp, or else the result with which the frame must return at once.
Result<Slot*> beforeBytecode(Thread& self);

bool topFrameHasRequest(Thread& self);

// Reports that the top frame's method has begun.
void reportEntry(Thread& self);

// Reports that the top frame's native method returns. Returns the result again, since an object may have moved.
uint64_t reportNativeReturn(Thread& self, InterpreterFrame& frame, uint64_t resultBits);

// While it lives, a thread that was stepping reports no steps. So a step over a field access or a call does not stop in
// the class loaders and bootstrap methods that link it.
class HiddenSteps {
 public:
  explicit HiddenSteps(Thread& self) : state_(self.debug), wereHidden_(state_.hidesSteps) {
    state_.hidesSteps |= state_.has(DebugState::kSteps);
  }
  ~HiddenSteps() { state_.hidesSteps = wereHidden_; }
  HiddenSteps(const HiddenSteps&) = delete;
  HiddenSteps& operator=(const HiddenSteps&) = delete;

 private:
  DebugState& state_;
  bool wereHidden_;
};

}  // namespace moka::interp
