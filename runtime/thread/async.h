// Asynchronous requests, which reach a thread from outside its own code: Thread.stop, Thread.suspend, and the error
// from a failed access to a mapped file. Each keeps the thread's poll armed until the thread has acted on it.
#pragma once

#include "runtime/thread/thread.h"

namespace moka::async {

// These implement Thread.stop, and Thread.suspend and resume. They have no effect on a thread that has ended.
Result<void> stop(Thread& self, Handle javaThread, Handle exception);
void setSuspended(Thread& self, Handle javaThread, bool isSuspended);

// Whether Thread.stop was called before the thread started. Such a thread must end without calling run().
bool wasStoppedBeforeStart(Object* javaThread);

// Makes the thread throw InternalError at its next poll that can throw. It may be called from the thread's signal
// handler.
void noteFailedAccess(Thread& self);

// Whether an asynchronous exception is waiting to be thrown.
bool hasException(Thread& self);

// Polls for a safepoint, and then throws any asynchronous exception that is waiting.
Result<void> pollAndThrow(Thread& self);

}  // namespace moka::async
