#include "runtime/link/failures.h"

#include <algorithm>
#include <vector>

#include "runtime/heap/allocation.h"
#include "runtime/heap/strings.h"
#include "runtime/link/finalizable.h"
#include "runtime/link/loader.h"
#include "runtime/object/backtrace.h"
#include "runtime/object/heap.h"
#include "runtime/object/well_known.h"

namespace moka {
namespace {

constexpr int kMaxCauses = 16;  // Causes may form a cycle.

Result<Handle> copyWithoutForeignFrames(Thread& self, Handle error, Class* keeper, int causesLeft) {
  std::vector<TraceFrame> kept;
  for (NoSafepointScope still; const TraceFrame& frame : backtraceOf(error.get(), still)) {
    ClassGroup* group = frame.method->holder->group;
    if (!group->mayUnload || group == keeper->group || group == keeper->loader) kept.push_back(frame);
  }
  Handle copy = MOKA_TRY(cloneObject(self, error));
  Handle backtrace = MOKA_TRY(newArray(self, BasicType::Long, static_cast<int32_t>(kept.size())));
  std::ranges::copy(kept, backtrace->elements<TraceFrame>());
  heap::store(copy.get(), offsets.Throwable_backtrace, backtrace.get());
  copy->at<int32_t>(offsets.Throwable_depth) = backtrace->length();

  Handle cause = self.handle(heap::load(error.get(), offsets.Throwable_cause));
  if (!cause) return copy;
  bool isLast = cause == error || causesLeft == 0;  // A Throwable without a cause has itself as its cause.
  cause = isLast ? copy : MOKA_TRY(copyWithoutForeignFrames(self, cause, keeper, causesLeft - 1));
  heap::store(copy.get(), offsets.Throwable_cause, cause.get());
  return copy;
}

}  // namespace

Handle errorToRemember(Thread& self, Handle error, Class* keeper) {
  Handle pending = self.takeException();
  Result<Handle> copy = copyWithoutForeignFrames(self, error, keeper, kMaxCauses);
  self.pendingException = pending.get();
  return copy ? copy.value() : error;
}

Result<void> repeatEarlierFailure(Thread& self, ClassVersion& from, const void* cell) {
  Handle first = from.group->failureAt(cell);
  if (!first) return {};
  // Throw a new error of the same class and message where possible, so that its stack trace shows this attempt.
  Object* message = heap::load(first.get(), offsets.Throwable_detailMessage);
  if (message == nullptr || !first->klass()->loader->isBoot()) return raise(self, first);
  Object* cause = heap::load(first.get(), offsets.Throwable_cause);
  return raiseMessage(self, first->klass(), toUtf8(message), self.handle(cause != first.get() ? cause : nullptr));
}

}  // namespace moka
