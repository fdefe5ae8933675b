#include "runtime/code/runtime_calls.h"

#include "runtime/base/flags.h"
#include "runtime/code/frame.h"
#include "runtime/link/errors.h"
#include "runtime/thread/safepoint.h"

namespace moka {

Result<void> checkStackAndPoll(Thread& self) {
  if (reinterpret_cast<uintptr_t>(self.lastFrame + 1) < self.realStackLimit) return raiseStackOverflow(self);
  pollInLoop(self);
  return {};
}

void pollInLoop(Thread& self) {
  pollSafepoint(self);
  if (flags::StressDeopt == 0 || self.pollsUntilStressDeopt >= 0) return;
  self.pollsUntilStressDeopt = static_cast<int32_t>(flags::StressDeopt - 1);
  Frame top = Frame::top(self);
  if (top.kind() == Frame::Kind::Compiled && top.site().resume != Resume::Never) top.deoptimizeOnReturn();
}

Thrown throwException(Thread& self, Handle exception) { return raise(self, exception); }

}  // namespace moka
