// Finding threads, and making them sleep, park and wake.
#pragma once

#include <span>

#include "runtime/object/java_thread.h"
#include "runtime/thread/thread.h"

namespace moka::threads {

// Returns all threads, in no particular order.
std::span<Thread* const> all(const WorldStopped& world);
// The Thread of a live java.lang.Thread, or null. For another thread, valid only under a ThreadListLock.
Thread* of(Object* javaThread);

// The java.lang.Thread of each live Java thread.
std::vector<Handle> javaThreads(Thread& self);

// Sets the status that Thread.getState() reports, and updates the thread's counts of blocking and waiting.
void setStatus(Thread& self, ThreadStatus status);

// Wakes the thread from wait, sleep and park. Java code has already set its `interrupted` field.
void interrupt(Object* javaThread);
bool isInterrupted(Thread& self);
// If the thread is interrupted, these two clear its flag and throw InterruptedException.
Result<void> sleep(Thread& self, int64_t nanos);
Result<void> checkInterrupt(Thread& self);

// As Unsafe.park and unpark.
void park(Thread& self, bool isAbsolute, int64_t time);
void unpark(Object* javaThread);

}  // namespace moka::threads
