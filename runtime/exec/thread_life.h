// How threads begin and end: those that Java starts, those that native code attaches, and the VM's own.
#pragma once

#include <string>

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

}  // namespace moka::threads
