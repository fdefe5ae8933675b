// Java's locks. Compiled code inlines these two fast paths, and otherwise calls enter() or exit():
//
//   enter: if lockStack.top != lockStack.end, and a compare-and-swap takes the mark from unlocked to fast-locked,
//          push the object. If instead the top entry, less its bit 0, is the object, push it with bit 0 set.
//   exit:  if the top entry is the object with bit 0 set, pop it. If it is the object itself, and atomically
//          clearing the mark's fast-locked bit finds that it was set, pop it.
//
// biased_locking.h adds a third for each.
#pragma once

#include "runtime/thread/thread.h"

namespace moka::locking {

void enter(Thread& self, Handle object);
// Takes a fast lock once more if the thread holds it, and returns whether it did. Reaches no safepoint.
bool tryReenter(Thread& self, Object* object);
// Like enter(), but where that would block, this returns the object's monitor. Otherwise it returns null.
Monitor* enterUnlessBusy(Thread& self, Object* object);

// Unlocks the object. Returns false if the thread does not hold the lock. It never reaches a safepoint, so compiled
// code calls it as a leaf.
bool exit(Thread& self, Object* object);

bool holds(Thread& self, Object* object);

// Throws the IllegalMonitorStateException for a thread that lacks a lock that it needs.
Thrown raiseNotOwner(Thread& self);

// Finds who holds each unclaimed monitor. Afterwards Monitor::holder() is null only for a monitor that is free,
// or is held by a virtual thread that is not mounted.
void noteHolders(const WorldStopped& world);
// The objects that each thread has locked.
std::unordered_map<Thread*, std::vector<Object*>> heldByEachThread(const WorldStopped& world);

// Object.wait, and Object.notify or notifyAll. They throw IllegalMonitorStateException unless the thread holds the
// lock. Waiting for zero milliseconds means waiting without a timeout.
Result<void> wait(Thread& self, Handle object, int64_t millis);
Result<void> notify(Thread& self, Handle object, bool all);
// The end of a wait, once the thread has the lock again: announces it, and throws if an interrupt has ended it.
Result<void> endWait(Thread& self, Handle object, int64_t startNanos, int64_t millis, bool isNotified);

// Returns the monitor of an object, which is inflated if necessary.
Monitor& monitorOf(Thread& self, Object* object);

// How many locks the thread holds, counting recursive ones.
int64_t countHeld(Thread& self);
// Puts all the thread's locks on its lock stack. Nothing else then ties them to this thread, so another one takes them
// over by pushing those entries on its own lock stack.
void gatherOnLockStack(Thread& self);

// Releases the locks that an ending thread took through JNI.
void exitAll(Thread& self);

// Frees idle monitors. The collector calls it before it moves anything. It looks at `most` of them, and the next call
// goes on with the others.
void deflateIdle(const WorldStopped& world, size_t most = SIZE_MAX);

// Holds an object's lock for as long as it lives, like a synchronized block.
class Lock {
 public:
  Lock(Thread& self, Handle object) : self_(self), object_(object) { enter(self, object); }
  ~Lock() { exit(self_, object_.get()); }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;

 private:
  Thread& self_;
  Handle object_;
};

}  // namespace moka::locking
