#include "runtime/link/failures.h"

#include "runtime/link/errors.h"
#include "runtime/link/loader.h"
#include "runtime/object/heap.h"
#include "runtime/object/strings.h"
#include "runtime/object/well_known.h"

namespace moka {

Result<void> repeatEarlierFailure(Thread& self, Class* from, const void* cell) {
  Handle first = from->group->failureAt(cell);
  if (!first) return {};
  // A new error shows the stack of this attempt.
  Object* message = heap::load(first.get(), offsets.Throwable_detailMessage);
  if (message == nullptr || !first->klass()->loader->isBoot()) return raise(self, first);
  Object* cause = heap::load(first.get(), offsets.Throwable_cause);
  return raiseMessage(self, first->klass(), toUtf8(message), self.handle(cause != first.get() ? cause : nullptr));
}

void rememberPendingFailure(Thread& self, Class* from, const void* cell) {
  if (pendingExceptionIs(self, Error::Linkage)) from->group->recordFailure(cell, self.pendingException);
}

}  // namespace moka
