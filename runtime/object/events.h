// What the runtime and the collector announce to whoever listens. The compilers' events are in
// jit/policy/compiler_events.h.
#pragma once

#include <span>

#include "runtime/base/event.h"
#include "runtime/object/world_stopped.h"

namespace moka {

class Thread;
struct Class;
struct CollectionReport;

namespace events {

// The class has been verified and has its dispatch tables. Another thread may already be using it.
inline constinit Event<Class&> classLinked;

// A full collection is about to free these classes, whose groups have `isReached` false. Whatever keeps a pointer to a
// class, a method or a loader without keeping it loaded must drop it now. Their compiled code is gone already.
inline constinit Event<const WorldStopped&, std::span<Class* const>> classesUnloading;

// A full collection is about to begin. A listener must not allocate in the heap.
inline constinit Event<const WorldStopped&> fullCollectionDue;

// A collection has ended. A listener must not allocate in the heap.
inline constinit Event<const WorldStopped&, const CollectionReport&> collectionEnded;

// The process is about to exit. If several threads ask for that at once, each announces it.
inline constinit Event<Thread&> exiting;

}  // namespace events
}  // namespace moka
