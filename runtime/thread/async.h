// Asynchronous requests, which reach a thread from outside its own code: Thread.stop, Thread.suspend, and the error
// from a failed access to a mapped file. Each keeps the thread's poll armed until the thread has acted on it.
#pragma once

#include "runtime/thread/thread.h"
#include "runtime/thread/thread_list.h"

namespace moka::async {

// These implement Thread.stop, and Thread.suspend and resume. They have no effect on a thread that has ended.
Result<void> stop(Thread& self, Handle javaThread, Handle exception);
void setSuspended(Thread& self, Handle javaThread, bool isSuspended);

// Makes a thread that was found under the lock throw the exception at its next poll that can throw.
void stop(Thread& self, const ThreadListLock& lock, Thread& thread, Handle exception);

// Suspends or resumes threads that were found under the lock. A suspended thread runs no more Java code, and its frames
// stay as they are. If the caller is among them, it must poll once it has released the lock.
void setSuspended(Thread& self, const ThreadListLock& lock, const std::vector<Thread*>& subjects, bool isSuspended);

// The same, for a caller that has stopped the world.
void setSuspended(const WorldStopped& world, const std::vector<Thread*>& subjects, bool isSuspended);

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
