#include "runtime/link/failures.h"

#include <unordered_map>

#include "runtime/link/errors.h"
#include "runtime/link/loader.h"
#include "runtime/object/heap.h"
#include "runtime/object/strings.h"
#include "runtime/object/well_known.h"

namespace moka {
namespace {

std::mutex mutex;
auto& failures = *new std::unordered_map<const void*, Object**>;

Handle failureOf(const void* cell) {
  std::lock_guard lock(mutex);
  auto found = failures.find(cell);
  return found != failures.end() ? Handle(found->second) : Handle();
}

}  // namespace

Result<void> repeatEarlierFailure(Thread& self, const void* cell) {
  Handle first = failureOf(cell);
  if (!first) return {};
  // A new error shows the stack of this attempt.
  Object* message = heap::load(first.get(), offsets.Throwable_detailMessage);
  if (message == nullptr || !first->klass()->loader->isBoot()) return raise(self, first);
  Object* cause = heap::load(first.get(), offsets.Throwable_cause);
  return raiseMessage(self, first->klass(), toUtf8(message), self.handle(cause != first.get() ? cause : nullptr));
}

void rememberPendingFailure(Thread& self, Class* from, const void* cell) {
  if (!pendingExceptionIs(self, Error::Linkage)) return;
  std::lock_guard lock(mutex);
  if (!failures.contains(cell)) failures[cell] = from->loader->roots.add(self.pendingException);
}

}  // namespace moka
