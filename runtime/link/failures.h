// Makes sure that a symbolic reference resolves only once (JVMS 5.4.3). The first attempt that ends, with a result or
// with a LinkageError, decides the outcome for all threads and all later attempts.
#pragma once

#include "runtime/base/mutex.h"
#include "runtime/base/result.h"
#include "runtime/link/errors.h"
#include "runtime/object/class_group.h"
#include "runtime/object/class_version.h"

namespace moka {

// Returns a copy of the error that the class `keeper` can store for good. The copy's stack trace lacks the frames that
// would keep other loaders' classes from unloading. If there is no memory for a copy, returns the error itself. Any
// pending exception is left as it is.
Handle errorToRemember(Thread& self, Handle error, Class* keeper);

// Throws the error again if resolving this reference has failed before. A reference is identified by `cell`, the
// address that would have held its result.
Result<void> repeatEarlierFailure(Thread& self, ClassVersion& from, const void* cell);

// Held while a thread records the outcome of a resolution.
inline constinit Mutex resolutionMutex{LockRank::Resolution};

// Calls `resolve`, and records its outcome unless another thread has been faster. A result is stored by `publish`, and
// a LinkageError is remembered under `cell`. `isResolved` says whether a result has been stored. On success the
// reference is resolved, by this thread or by another.
template <typename IsResolved, typename Resolve, typename Publish>
Result<void> resolveOnce(Thread& self, ClassVersion& from, const void* cell, IsResolved isResolved, Resolve resolve,
                         Publish publish) {
  MOKA_TRY(repeatEarlierFailure(self, from, cell));
  HandleScope scope(self);
  auto result = resolve();
  if (!result && !pendingExceptionIs(self, Error::Linkage)) return Thrown{};
  Handle error = result ? Handle() : errorToRemember(self, self.handle(self.pendingException), from.holder);
  if (std::lock_guard lock(resolutionMutex); !isResolved() && !from.group->failureAt(cell)) {
    if (result) {
      publish(result.value());
      return {};
    }
    from.group->recordFailure(cell, error.get());
    return Thrown{};
  }
  if (!result) self.pendingException = nullptr;
  return repeatEarlierFailure(self, from, cell);
}

}  // namespace moka
