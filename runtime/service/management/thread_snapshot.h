// What threads are doing, which locks they hold and which they want: for the thread bean and the thread dump.
#pragma once

#include <vector>

#include "runtime/library/stack_traces.h"
#include "runtime/thread/thread_list.h"

namespace moka::library::management {

struct HeldMonitor {
  Handle object;
  int32_t depth;  // An index into the trace, or -1 if no frame of it took the lock.
};

struct ThreadSnapshot {
  Handle thread;  // Null if it is not alive.
  ThreadStatus status = ThreadStatus::New;
  bool isSuspended = false;
  bool isInNative = false;
  int osId = 0;
  Handle awaited;  // A monitor's object, or the blocker of LockSupport.park.
  Handle awaitedOwner;
  WaitCount blocked;
  WaitCount waited;
  std::vector<TraceFrame> trace;
  std::vector<HeldMonitor> monitors;  // By depth, and those of no frame last.
  std::vector<Handle> synchronizers;
};

struct SnapshotRequest {
  int32_t maxDepth = -1;  // All frames.
  bool monitors = false;
  bool synchronizers = false;  // Costs a full collection.
};

// Stops the threads, of which any may be null, and describes them. It stops the whole world only if it needs to know
// who holds a lock. The snapshots' handles and methods last as long as `roots`.
std::vector<ThreadSnapshot> takeSnapshots(Thread& self, const ThreadListLock& lock, const std::vector<Thread*>& threads,
                                          SnapshotRequest request, RootScope& roots);
// The same, for a caller that has stopped the world already.
std::vector<ThreadSnapshot> snapshotStoppedThreads(Thread& self, const WorldStopped& world,
                                                   const std::vector<Thread*>& threads, SnapshotRequest request,
                                                   RootScope& roots);

// The cycles of threads in which each wants a lock that the next one holds.
std::vector<std::vector<Thread*>> findDeadlocks(const WorldStopped& world, bool withSynchronizers);

}  // namespace moka::library::management
