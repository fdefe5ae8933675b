#include "runtime/exec/runtime_calls.h"

#include "runtime/base/flags.h"
#include "runtime/base/mutex.h"
#include "runtime/code/frame.h"
#include "runtime/exec/stack_check.h"
#include "runtime/link/errors.h"
#include "runtime/thread/async.h"
#include "runtime/thread/safepoint.h"

namespace moka {
namespace {

Mutex stubsMutex{LockRank::Stubs};
std::vector<std::pair<RuntimeCallee, CodeAddress>> runtimeStubs;  // There are a few dozen.

}  // namespace

CodeAddress runtimeStubFor(RuntimeCallee callee) {
  std::lock_guard lock(stubsMutex);
  for (auto [known, stub] : runtimeStubs) {
    if (known.function == callee.function && known.hasResult == callee.hasResult) return stub;
  }
  return runtimeStubs.emplace_back(callee, generateRuntimeStub(callee.function, callee.hasResult)).second;
}

std::optional<RuntimeCallee> calleeOfRuntimeStub(CodeAddress stub) {
  std::lock_guard lock(stubsMutex);
  for (auto [callee, known] : runtimeStubs) {
    if (known == stub) return callee;
  }
  return std::nullopt;
}

Result<void> checkStackAndPoll(Thread& self) {
  MOKA_TRY(checkStack(self, self.stack.lastFrame + 1));
  MOKA_TRY(async::pollAndThrow(self));
  pollInLoop(self);
  return {};
}

void pollInLoop(Thread& self) {
  pollSafepoint(self);
  bool isStressed = flags::StressDeopt != 0 && self.pollsUntilStressDeopt < 0;
  if (isStressed) self.pollsUntilStressDeopt = static_cast<int32_t>(flags::StressDeopt - 1);
  // A compiled loop's poll cannot throw. So if an asynchronous exception is waiting, deoptimise the frame and let the
  // interpreter's next poll throw it.
  if (!isStressed && !async::hasException(self)) return;
  Frame top = Frame::top(self);
  if (top.kind() == Frame::Kind::Compiled && top.site().resume != Resume::Never) top.deoptimizeOnReturn();
}

Thrown throwException(Thread& self, Handle exception) { return raise(self, exception); }

Thrown rethrowException(Thread& self, Handle exception) {
  self.pendingException = exception.get();
  self.debug.isExceptionReported = true;
  return {};
}

}  // namespace moka
