// Functions that the library's files provide for its start-up in boot.cpp.
//
// Each bind function registers the native methods of one JDK class that skip JNI, because they are hot or because no
// library of the JDK defines them. All other native methods reach the VM through libjava and the JVM_* exports.
#pragma once

#include "runtime/base/result.h"
#include "runtime/exec/thread_life.h"
#include "runtime/thread/thread.h"

namespace moka::library {

void bindArray();
void bindClass();
void bindContinuation();
void bindFlightRecorder();
void bindForeignLinker();
void bindIncubatingLinker();
void bindMath();
void bindVectorSupport();
void bindMethodHandleNatives();
void bindObject();
void bindPerf();
void bindReference();
void bindReflection();
void bindScopedMemory();
void bindStackWalker();
void bindString();
void bindSystem();
void bindThread();
void bindThrowable();
void bindUnsafe();
void bindVirtualThread();

// Starts the daemon that runs Java's signal handlers.
Result<void> startSignalDispatcher(Thread& self);

// Starts a thread of the system group that runs `body`.
Result<void> startDaemon(Thread& self, std::string_view name, void (*body)(Thread&),
                         threads::Visibility visibility = threads::Visibility::Everyone);

// Prints the threads, and whatever else a user's SIGQUIT asks for.
void answerQuitSignal(Thread& self);

// The group "system", of which all other thread groups descend.
Handle topThreadGroup();

// Prints the stack and locks of every Java thread on standard output, as SIGQUIT asks.
void printThreadDump(Thread& self);

}  // namespace moka::library
