// Takes snapshots of what threads are doing, which locks they hold and which they wait for. The thread bean and the
// thread dump use them.
#pragma once

#include <memory>
#include <vector>

#include "runtime/library/stack_traces.h"
#include "runtime/object/java_thread.h"
#include "runtime/thread/thread_list.h"

namespace moka::library::management {

struct HeldMonitor {
  Handle object;
  int32_t depth;  // An index into the trace, or -1 if no frame of it took the lock.
};

struct ThreadSnapshot {
  Handle thread;  // Null if the thread is not alive.
  ThreadStatus status = ThreadStatus::New;
  bool isSuspended = false;
  bool isInNative = false;
  int osId = 0;
  Handle awaited;  // What it waits for: a monitor's object, or the blocker of LockSupport.park.
  Handle awaitedOwner;
  WaitCount blocked;
  WaitCount waited;
  std::vector<TraceFrame> trace;
  std::vector<HeldMonitor> monitors;  // Sorted by depth, with those that belong to no frame last.
  // The locks of its frames that it does not hold: one that wait() has released, and with no object, those that a
  // compiler has left out.
  std::vector<HeldMonitor> unheldMonitors;
  std::vector<Handle> synchronizers;
  // The virtual thread that this one carries. The carrier then counts as waiting for it, and as its `awaitedOwner` too.
  std::unique_ptr<ThreadSnapshot> mounted;
  Handle carrier;  // Of a virtual thread that is mounted.
};

struct SnapshotRequest {
  int32_t maxDepth = -1;  // A negative depth means all frames.
  bool monitors = false;
  bool synchronizers = false;  // Finding these costs a full collection.
};

// Stops the threads, and returns a snapshot of each. An entry of `threads` may be null. It stops the whole world only
// if it needs to know who holds a lock. The snapshots' handles and methods stay valid as long as `roots` lives.
std::vector<ThreadSnapshot> takeSnapshots(Thread& self, const ThreadListLock& lock, const std::vector<Thread*>& threads,
                                          SnapshotRequest request, RootScope& roots);
// The same, for a caller that has stopped the world already.
std::vector<ThreadSnapshot> snapshotStoppedThreads(Thread& self, const WorldStopped& world,
                                                   const std::vector<Thread*>& threads, SnapshotRequest request,
                                                   RootScope& roots);

// Stops the world, and takes the snapshot of one platform or virtual thread, with all its frames and monitors.
ThreadSnapshot takeSnapshotWithMonitors(Thread& self, Handle javaThread, RootScope& roots);

// The cycles of platform threads in which each wants a lock that the next one holds.
std::vector<std::vector<Thread*>> findDeadlocks(const WorldStopped& world, bool withSynchronizers);

}  // namespace moka::library::management
