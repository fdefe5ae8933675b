#include "runtime/service/management/thread_snapshot.h"

#include <algorithm>
#include <bit>
#include <unordered_set>

#include "runtime/code/debugged_frames.h"
#include "runtime/exec/continuation.h"
#include "runtime/exec/debugging/frame_values.h"
#include "runtime/exec/debugging/virtual_frames.h"
#include "runtime/library/support.h"
#include "runtime/object/java_thread.h"
#include "runtime/thread/locking.h"
#include "runtime/thread/monitor.h"
#include "runtime/thread/threads.h"

namespace moka::library::management {
namespace {

ThreadStatus statusOf(Thread& thread) { return java_thread::status(thread.javaThread); }

bool isParked(ThreadStatus status) { return status == ThreadStatus::Parked || status == ThreadStatus::TimedParked; }

bool isWaiting(ThreadStatus status) { return status == ThreadStatus::Waiting || status == ThreadStatus::TimedWaiting; }

Class* synchronizerClass() {
  return Loader::boot().findLoaded("java/util/concurrent/locks/AbstractOwnableSynchronizer");
}

// Returns the java.lang.Thread that owns a java.util.concurrent lock. Null if it is free, or the object is no such
// lock.
Object* ownerOfSynchronizer(Object* object) {
  Class* klass = synchronizerClass();
  if (klass == nullptr || !object->klass()->isSubtypeOf(klass)) return nullptr;
  return heap::load(object, requiredOffset(klass, "exclusiveOwnerThread"));
}

// The lock that a thread is waiting for, and the java.lang.Thread that holds it. Either may be null.
struct AwaitedLock {
  Object* lock = nullptr;
  Object* owner = nullptr;
  bool isHeld = false;  // A monitor is held without a known owner if that is an unmounted thread, or a busy carrier.
};

AwaitedLock awaitedLockOf(Object* javaThread, ThreadStatus status, Monitor* monitor) {
  if (isParked(status)) {
    Object* blocker = heap::load(javaThread, requiredOffset(classes.Thread, "parkBlocker"));
    return {blocker, blocker != nullptr ? ownerOfSynchronizer(blocker) : nullptr};
  }
  if (monitor == nullptr) return {};
  Thread* holder = monitor->holder();
  if (holder == nullptr) return {monitor->object(), nullptr, jdk.hasVirtualThreads && monitor->isUnclaimed()};
  return {monitor->object(), holder->currentThread, true};
}

AwaitedLock awaitedLockOf(Thread& thread) {
  return awaitedLockOf(thread.javaThread, statusOf(thread), thread.blocking.awaitedMonitor);
}

// Whether the thread waits for a monitor whose holder is not recorded in it. Finding that holder means searching every
// thread's lock stack, which needs the world stopped. A virtual thread may have left the holder that was noted earlier.
bool awaitsUnknownHolder(Thread* thread) {
  Monitor* monitor = thread != nullptr ? thread->blocking.awaitedMonitor : nullptr;
  return monitor != nullptr && monitor->isUnclaimed() && (monitor->holder() == nullptr || jdk.hasVirtualThreads);
}

// Adds the monitors in `held` to the snapshot, each with the depth of the frame that locked it. Compiled code may list
// locks that it did not take.
void findMonitors(JavaFrames frames, const std::vector<Object*>& held, ThreadSnapshot& snapshot, RootScope& roots) {
  std::unordered_map<Object*, bool> isSettled;
  for (Object* lock : held) isSettled[lock] = false;
  int32_t depth = 0;
  for (; !frames.atEnd(); frames.next()) {
    if (frames.scope() != nullptr && DebuggedFrames::findSaved(frames.physical()) == nullptr)
      snapshot.unheldMonitors.insert(snapshot.unheldMonitors.end(), std::popcount(frames.scope()->elidedLocks),
                                     {{}, depth});
    for (Object* lock : debugging::locksOf(frames)) {
      auto found = isSettled.find(lock);
      if (found == isSettled.end() && isWaiting(snapshot.status) && lock == snapshot.awaited.get())
        snapshot.unheldMonitors.push_back({snapshot.awaited, depth});
      if (found == isSettled.end()) continue;
      if (depth < std::ssize(snapshot.trace)) {
        snapshot.monitors.push_back({roots.keep(lock), depth});
        found->second = true;
      } else if ((lock->mark & mark::kLockMask) != mark::kInflated) {
        found->second = true;  // Below the end of a shortened trace, only inflated locks are listed.
      }
    }
    if (!isHiddenFrame(*frames.method())) depth++;
  }
  for (Object* lock : held) {
    if (!isSettled[lock]) snapshot.monitors.push_back({roots.keep(lock), -1});
  }
}

void findSynchronizers(Thread& self, const WorldStopped& world, std::vector<ThreadSnapshot>& snapshots,
                       RootScope& roots) {
  if (synchronizerClass() == nullptr) return;
  std::unordered_map<Object*, std::vector<Handle>> byOwner;
  for (Object* synchronizer : collector->instancesOf(self, world, synchronizerClass())) {
    if (Object* owner = ownerOfSynchronizer(synchronizer)) byOwner[owner].push_back(roots.keep(synchronizer));
  }
  for (ThreadSnapshot& snapshot : snapshots) {
    snapshot.synchronizers = byOwner[snapshot.thread.get()];
    if (snapshot.mounted != nullptr) snapshot.mounted->synchronizers = byOwner[snapshot.mounted->thread.get()];
  }
}

void setAwaited(ThreadSnapshot& snapshot, AwaitedLock awaited, RootScope& roots) {
  snapshot.awaited = roots.keep(awaited.lock);
  snapshot.awaitedOwner = roots.keep(awaited.owner);
}

// Gives a virtual thread's snapshot without its frames.
ThreadSnapshot snapshotOfVirtual(Object* thread, RootScope& roots) {
  ThreadSnapshot snapshot;
  snapshot.thread = roots.keep(thread);
  snapshot.status = debugging::statusOfVirtual(thread);
  if (Thread* carrier = debugging::stackOf(thread)) snapshot.carrier = roots.keep(carrier->javaThread);
  setAwaited(snapshot, awaitedLockOf(thread, snapshot.status, debugging::monitorAwaitedBy(thread)), roots);
  return snapshot;
}

void addMountedFrames(Thread& carrier, ThreadSnapshot& snapshot, RootScope& roots) {
  JavaFrames frames = JavaFrames::ofCurrentThread(carrier);
  snapshot.trace = captureFramesOf(frames, 0, roots);
  findMonitors(frames, debugging::locksOfMounted(carrier), snapshot, roots);
}

ThreadSnapshot snapshotWithoutLocks(Thread& self, Thread& thread, int32_t maxDepth, RootScope& roots) {
  ThreadSnapshot snapshot;
  snapshot.thread = roots.keep(thread.javaThread);
  snapshot.status = statusOf(thread);
  snapshot.isSuspended = thread.requests.isSuspended;
  snapshot.osId = thread.os.id;
  snapshot.blocked = thread.blocking.blocked;
  snapshot.waited = thread.blocking.waited;
  snapshot.blocked.end();
  snapshot.waited.end();
  AwaitedLock awaited = awaitedLockOf(thread);
  if (Object* mounted = debugging::mountedOn(thread)) {
    snapshot.mounted = std::make_unique<ThreadSnapshot>(snapshotOfVirtual(mounted, roots));
    snapshot.status = ThreadStatus::Parked;
    setAwaited(snapshot, {mounted, mounted}, roots);
  } else if (snapshot.status == ThreadStatus::Blocked && !awaited.isHeld) {
    snapshot.status = ThreadStatus::Runnable;  // Its monitor has become free, so it waits only for a processor.
  } else {
    JavaFrames frames(thread);
    snapshot.isInNative = &thread != &self && snapshot.status == ThreadStatus::Runnable &&
                          (frames.atEnd() || frames.method()->isNative());
    setAwaited(snapshot, awaited, roots);
  }
  if (maxDepth != 0) snapshot.trace = captureFramesOf(thread, std::max(maxDepth, 0), roots);
  return snapshot;
}

std::vector<ThreadSnapshot> snapshotsWithoutLocks(Thread& self, const std::vector<Thread*>& threads, int32_t maxDepth,
                                                  RootScope& roots) {
  std::vector<ThreadSnapshot> snapshots(threads.size());
  for (size_t i = 0; i < threads.size(); i++) {
    // The thread may have ended before it could be stopped.
    if (threads[i] == nullptr || statusOf(*threads[i]) == ThreadStatus::Terminated) continue;
    snapshots[i] = snapshotWithoutLocks(self, *threads[i], maxDepth, roots);
  }
  return snapshots;
}

// Returns the thread that holds the lock which this one is blocked on, or null.
Thread* blockerOf(Thread& thread, bool withSynchronizers) {
  if (statusOf(thread) != ThreadStatus::Blocked && !(withSynchronizers && isParked(statusOf(thread)))) return nullptr;
  if (debugging::mountedOn(thread) != nullptr) return nullptr;
  Object* owner = awaitedLockOf(thread).owner;
  return owner != nullptr ? threads::of(owner) : nullptr;
}

}  // namespace

std::vector<ThreadSnapshot> takeSnapshots(Thread& self, const ThreadListLock& lock, const std::vector<Thread*>& threads,
                                          SnapshotRequest request, RootScope& roots) {
  if (!request.monitors && !request.synchronizers) {
    StopThreads stopped(self, lock, threads);
    if (std::ranges::none_of(threads, awaitsUnknownHolder))
      return snapshotsWithoutLocks(self, threads, request.maxDepth, roots);
  }
  StopTheWorld world(self);
  return snapshotStoppedThreads(self, world, threads, request, roots);
}

std::vector<ThreadSnapshot> snapshotStoppedThreads(Thread& self, const WorldStopped& world,
                                                   const std::vector<Thread*>& threads, SnapshotRequest request,
                                                   RootScope& roots) {
  if (std::ranges::any_of(threads, awaitsUnknownHolder)) locking::noteHolders(world);
  std::vector<ThreadSnapshot> snapshots = snapshotsWithoutLocks(self, threads, request.maxDepth, roots);
  if (request.monitors) {
    auto held = locking::heldByEachThread(world);
    for (size_t i = 0; i < threads.size(); i++) {
      if (!snapshots[i].thread) continue;
      Thread& thread = *threads[i];
      bool isCarrying = snapshots[i].mounted != nullptr;
      if (isCarrying) addMountedFrames(thread, *snapshots[i].mounted, roots);
      std::vector<Object*> own = isCarrying ? debugging::locksOfCarrier(thread) : held[&thread];
      findMonitors(JavaFrames::ofPlatformThread(thread), own, snapshots[i], roots);
    }
  }
  if (request.synchronizers) findSynchronizers(self, world, snapshots, roots);
  return snapshots;
}

ThreadSnapshot takeSnapshotWithMonitors(Thread& self, Handle javaThread, RootScope& roots) {
  StopTheWorld world(self);
  if (!java_thread::isVirtual(javaThread.get()))
    return std::move(
        snapshotStoppedThreads(self, world, {threads::of(javaThread.get())}, {.monitors = true}, roots)[0]);
  if (!debugging::isVirtualAlive(javaThread.get())) return {};
  ThreadSnapshot snapshot = snapshotOfVirtual(javaThread.get(), roots);
  if (Thread* carrier = debugging::stackOf(javaThread.get())) {
    addMountedFrames(*carrier, snapshot, roots);
  } else if (debugging::frozenFramesOf(javaThread.get()) != nullptr &&
             !continuation::borrowFrames(self, world, javaThread, [&] { addMountedFrames(self, snapshot, roots); })) {
    // The frames are too deep for this thread's stack, so their locks stay unknown.
    FrozenFrames frozen(debugging::frozenFramesOf(javaThread.get()));
    snapshot.trace = captureFramesOf(JavaFrames(frozen.top()), 0, roots);
  }
  return snapshot;
}

// A thread waits for at most one other, so following that chain from each thread finds every cycle.
std::vector<std::vector<Thread*>> findDeadlocks(const WorldStopped& world, bool withSynchronizers) {
  std::vector<std::vector<Thread*>> cycles;
  std::unordered_set<Thread*> seen;
  locking::noteHolders(world);
  for (Thread* thread : ThreadList::instance().liveJavaThreads()) {
    std::vector<Thread*> path;
    for (; thread != nullptr && seen.insert(thread).second; thread = blockerOf(*thread, withSynchronizers)) {
      path.push_back(thread);
    }
    if (auto start = std::ranges::find(path, thread); start != path.end()) cycles.emplace_back(start, path.end());
  }
  return cycles;
}

}  // namespace moka::library::management
