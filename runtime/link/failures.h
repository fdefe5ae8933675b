// A reference resolves once (JVMS 5.4.3): the first attempt to end, with a result or a LinkageError, decides for all
// threads and for ever.
#pragma once

#include "runtime/base/mutex.h"
#include "runtime/base/result.h"
#include "runtime/link/errors.h"
#include "runtime/object/class_group.h"

namespace moka {

// A copy of the error for `keeper` to remember, without the frames that would keep its callers' classes loaded. If
// there is no room for one, the error itself. Leaves any pending exception as it is.
Handle errorToRemember(Thread& self, Handle error, Class* keeper);

// `cell` is the address that would have held the result.
Result<void> repeatEarlierFailure(Thread& self, Class* from, const void* cell);

// Held to decide an outcome.
inline constinit Mutex resolutionMutex{LockRank::Resolution};

// On success the reference is resolved, by `publish` or by another thread.
template <typename IsResolved, typename Resolve, typename Publish>
Result<void> resolveOnce(Thread& self, Class* from, const void* cell, IsResolved isResolved, Resolve resolve,
                         Publish publish) {
  MOKA_TRY(repeatEarlierFailure(self, from, cell));
  HandleScope scope(self);
  auto result = resolve();
  if (!result && !pendingExceptionIs(self, Error::Linkage)) return Thrown{};
  Handle error = result ? Handle() : errorToRemember(self, self.handle(self.pendingException), from);
  if (std::lock_guard lock(resolutionMutex); !isResolved() && !from->group->failureAt(cell)) {
    if (result) {
      publish(result.value());
      return {};
    }
    from->group->recordFailure(cell, error.get());
    return Thrown{};
  }
  if (!result) self.pendingException = nullptr;
  return repeatEarlierFailure(self, from, cell);
}

}  // namespace moka
