// Tells tools where a virtual thread's frames are, and when they come to a carrier or leave it.
//
// For a tool, a carrier runs a virtual thread for exactly as long as it is inside that thread's continuation. The JDK
// changes Thread.currentThread() a little earlier and later, and sometimes in between, but those frames are plainly the
// one thread's or the other's. So no frame and no event has to be hidden.
#pragma once

#include "runtime/base/event.h"
#include "runtime/code/frame.h"
#include "runtime/object/java_thread.h"
#include "runtime/thread/thread.h"

namespace moka::debugging {

// Whether the events below are announced. Once set, it stays so.
inline std::atomic<bool> followsVirtualThreads = false;

namespace events {

// The carrier has begun to run a virtual thread, whose frames are on its stack, or has gone back to its own code. It
// polls afterwards, so a listener may suspend it.
inline constinit Event<Thread&> runningThreadChanged;
// The virtual thread that the carrier runs is new, or has come to its end. It has no frames, and is pinned.
inline constinit Event<Thread&> virtualThreadStarted;
inline constinit Event<Thread&> virtualThreadEnding;

}  // namespace events

// The virtual thread that a thread runs, or null. The thread is the caller, or cannot run.
Object* mountedOn(const Thread& carrier);
// That thread's own frames, which are those below the virtual thread's.
JavaFrames platformFramesOf(Thread& thread);
// The objects that a carrier has locked itself, and those of the virtual thread that it runs.
std::vector<Object*> locksOfCarrier(Thread& carrier);
std::vector<Object*> locksOfMounted(Thread& carrier);

// The other functions are about a virtual thread. Unless it is the caller's, it or the world must be stopped.

// The thread that runs it, or null.
Thread* stackOf(Object* thread);
Object* continuationOf(Object* thread);
// The chunk that holds its frames. Null if it is mounted, has not begun or has ended.
Object* frozenFramesOf(Object* thread);
// The status that a platform thread would have in its place.
ThreadStatus statusOfVirtual(Object* thread);
// The monitor that it wants to lock or waits on, or null.
Monitor* monitorAwaitedBy(Object* thread);

// Anyone may ask these two at any time. A thread is alive from its start to its end.
bool isVirtualAlive(Object* thread);
bool hasVirtualEnded(Object* thread);

}  // namespace moka::debugging
