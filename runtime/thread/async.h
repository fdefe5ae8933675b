// What reaches a thread from outside its own code: Thread.stop, Thread.suspend and the error of a failed access to a
// mapped file. Each keeps the thread's poll armed until the thread has acted on it.
#pragma once

#include "runtime/thread/thread.h"

namespace moka::async {

// These do nothing to a thread that has ended.
Result<void> stop(Thread& self, Handle javaThread, Handle exception);
void setSuspended(Thread& self, Handle javaThread, bool isSuspended);

// Then it ends as soon as it starts.
bool wasStoppedBeforeStart(Object* javaThread);

// Safe in a signal handler of the thread itself.
void noteFailedAccess(Thread& self);

bool hasException(Thread& self);

// A safepoint poll at which the thread may throw.
Result<void> pollAndThrow(Thread& self);

}  // namespace moka::async
