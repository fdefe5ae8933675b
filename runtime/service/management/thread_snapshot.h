// What threads are doing, which locks they hold and which they want: for the thread bean and the thread dump.
#pragma once

#include <vector>

#include "runtime/library/stack_traces.h"
#include "runtime/thread/thread_record.h"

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

// The caller has held a ThreadListLock since it found the threads, of which any may be null. This stops only those
// threads where that is enough. The snapshots' handles and methods last as long as `roots`.
std::vector<ThreadSnapshot> takeSnapshots(Thread& self, const std::vector<Thread*>& threads, SnapshotRequest request,
                                          RootScope& roots);
// The same, while the world is stopped.
std::vector<ThreadSnapshot> snapshotStoppedThreads(Thread& self, const std::vector<Thread*>& threads,
                                                   SnapshotRequest request, RootScope& roots);

// While the world is stopped. In a cycle, each thread wants a lock that the next one holds.
std::vector<std::vector<Thread*>> findDeadlocks(bool withSynchronizers);

}  // namespace moka::library::management
