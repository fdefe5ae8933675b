// The list of threads, and their life from start to exit.
#pragma once

#include <span>

#include "runtime/thread/thread.h"

namespace moka::threads {

inline const void* jniFunctionTable;  // Every new thread gets it.

// Makes the calling OS thread known to the VM, Running and without a javaThread. Null if resources have run out.
Thread* attach(bool isDaemon);

// Ties a java.lang.Thread to the calling thread: sets eetop and the status.
void adopt(Thread& self, Handle javaThread);

// Ends the java.lang.Thread, if any (uncaught exception, Thread.exit, status, notifyAll), and frees `self` for reuse.
void detach(Thread& self);

// Thread.start0: runs `body`, or else the thread's run(), on a new OS thread. Throws OutOfMemoryError if it cannot.
Result<void> start(Thread& self, Handle javaThread, void (*body)(Thread&) = nullptr);

// A daemon without a javaThread, such as a compiler. `body` starts Running. False if the system has no thread to give.
bool startInternal(std::string name, size_t stackSize, void (*body)(Thread&, void*), void* argument);

void awaitOtherNonDaemons(Thread& self);

// Only while the world is stopped. In no order.
std::span<Thread* const> all();
// The Thread of a live java.lang.Thread, or null. For another thread, valid only under a ThreadListLock.
Thread* of(Object* javaThread);

// The java.lang.Thread of each live Java thread.
std::vector<Handle> javaThreads(Thread& self);

void setStatus(Thread& self, ThreadStatus status);

// Wakes the thread from wait, sleep and park. Java code has already set its `interrupted` field.
void interrupt(Object* javaThread);
// These two throw InterruptedException.
Result<void> sleep(Thread& self, int64_t millis);
Result<void> checkInterrupt(Thread& self);

// As Unsafe.park and unpark.
void park(Thread& self, bool isAbsolute, int64_t time);
void unpark(Object* javaThread);

}  // namespace moka::threads
