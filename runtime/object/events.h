// What the runtime and the collector announce to whoever listens. The compilers' events are in
// jit/policy/compiler_events.h.
#pragma once

#include <span>

#include "runtime/base/event.h"
#include "runtime/object/world_stopped.h"

namespace moka {

class Thread;
struct Class;
struct ClassVersion;
struct CollectionReport;

// What a full collection is about to free. Their groups have `isReached` false.
struct Unloading {
  std::span<Class* const> classes;
  std::span<ClassVersion* const> versions;  // Those of these classes, and the outdated ones of others.
};

namespace events {

// The VM's start has come this far: the boot layer's modules exist, and then a program could run.
inline constinit Event<Thread&> modulesDefined;
inline constinit Event<Thread&> started;

// A thread that has a java.lang.Thread is about to run its code, or has come to the end of it.
inline constinit Event<Thread&> threadStarted;
inline constinit Event<Thread&> threadEnding;
// Any thread is being taken off the list of threads, which is locked. Its Thread will be reused.
inline constinit Event<Thread&> threadEnded;

// The class has been defined, and its loader finds it.
inline constinit Event<Thread&, Class&> classLoaded;

// The class has been verified and has its dispatch tables. Another thread may already be using it.
inline constinit Event<Thread&, Class&> classLinked;

// The class has a new current version.
inline constinit Event<const WorldStopped&, Class&> classRedefined;

// Whatever keeps a pointer to a class, a method or a loader without keeping it loaded must drop it now, if it is being
// freed. Its compiled code is gone already.
inline constinit Event<const WorldStopped&, const Unloading&> classesUnloading;

inline constinit Event<const WorldStopped&> collectionBegins;

// A full collection is about to begin. A listener must not allocate in the heap.
inline constinit Event<const WorldStopped&> fullCollectionDue;

// A collection has ended. A listener must not allocate in the heap.
inline constinit Event<const WorldStopped&, const CollectionReport&> collectionEnded;

// The user has asked for the state of the VM, as with SIGQUIT.
inline constinit Event<Thread&> dumpRequested;

// The process is about to exit. If several threads ask for that at once, each announces it.
inline constinit Event<Thread&> exiting;

}  // namespace events
}  // namespace moka
