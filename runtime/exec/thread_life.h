// How threads begin and end: those that Java starts, those that native code attaches, and the VM's own.
#pragma once

#include <functional>
#include <string>

#include "runtime/thread/thread.h"

namespace moka::threads {

inline const void* jniFunctionTable;  // The table of JNI functions, which goes into each new thread's JNIEnv.

// Attaches the calling OS thread to the VM. The new Thread is Running, and has no javaThread yet. Returns null if
// resources have run out.
Thread* attach(bool isDaemon);

// Ties a java.lang.Thread to the calling thread: sets eetop and the status.
void adopt(Thread& self, Handle javaThread);

// Detaches the calling thread, and frees `self` for reuse. If it has a java.lang.Thread, this first dispatches any
// uncaught exception, calls Thread.exit(), marks it as terminated, and wakes the threads that are joining it.
void detach(Thread& self);

// The program cannot list or count an agent's threads. Nor can an agent see the thread that sends it events, which a
// debugger would suspend with all the rest. Both kinds have an internalName as well as a java.lang.Thread.
enum class Visibility : uint8_t { Everyone, ToolsOnly, Nobody };

bool isHiddenFromTools(const Thread& thread);

// Thread.start0: runs `body`, or else the thread's run(), on a new OS thread. Throws OutOfMemoryError if it cannot.
Result<void> start(Thread& self, Handle javaThread, const std::function<void(Thread&)>& body = nullptr,
                   Visibility visibility = Visibility::Everyone);

// Starts a daemon thread that has no javaThread, such as a compiler. `body` is called in the Running state. Returns
// false if the system refuses a new thread.
bool startInternal(std::string name, size_t stackSize, void (*body)(Thread&, void*), void* argument);

// Blocks until every other thread that is not a daemon has ended.
void awaitOtherNonDaemons(Thread& self);

}  // namespace moka::threads
