#include "runtime/service/management/thread_snapshot.h"

#include <algorithm>
#include <unordered_set>

#include "runtime/code/compiled_method.h"
#include "runtime/library/support.h"
#include "runtime/object/java_thread.h"
#include "runtime/thread/locking.h"
#include "runtime/thread/monitor.h"
#include "runtime/thread/threads.h"

namespace moka::library::management {
namespace {

ThreadStatus statusOf(Thread& thread) { return java_thread::status(thread.javaThread); }

bool isParked(Thread& thread) {
  return statusOf(thread) == ThreadStatus::Parked || statusOf(thread) == ThreadStatus::TimedParked;
}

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
};

AwaitedLock awaitedLockOf(Thread& thread) {
  if (isParked(thread)) {
    Object* blocker = heap::load(thread.javaThread, requiredOffset(classes.Thread, "parkBlocker"));
    return {blocker, blocker != nullptr ? ownerOfSynchronizer(blocker) : nullptr};
  }
  Monitor* monitor = thread.blocking.awaitedMonitor;
  if (monitor == nullptr) return {};
  Thread* holder = monitor->holder();
  return {monitor->object(), holder != nullptr ? holder->javaThread : nullptr};
}

// Whether the thread waits for a monitor whose holder is not recorded in it. Finding that holder means searching every
// thread's lock stack, which needs the world stopped.
bool awaitsUnknownHolder(Thread* thread) {
  Monitor* monitor = thread != nullptr ? thread->blocking.awaitedMonitor : nullptr;
  return monitor != nullptr && monitor->isUnclaimed() && monitor->holder() == nullptr;
}

// Calls visit(method, locks) for each Java frame, youngest first. Compiled code may list locks that it did not take.
template <typename Visit>
void forEachFrameWithLocks(Thread& thread, Visit visit) {
  std::vector<Object*> locks;
  auto frameLock = thread.stack.frameLocks.rbegin();
  for (Frame frame = Frame::top(thread); !frame.atEnd(); frame = frame.caller()) {
    if (frame.kind() == Frame::Kind::Interpreted && frame.interpreted().method != nullptr) {
      Method& method = *frame.interpreted().method;
      locks.clear();
      for (; frameLock != thread.stack.frameLocks.rend() && frameLock->frame == frame.framePointer(); ++frameLock) {
        locks.push_back(frameLock->object);
      }
      if (method.isNative() && method.isSynchronized()) {
        locks.push_back(method.isStatic() ? method.holder->mirror().get() : frame.interpreted().local(0).ref);
      }
      visit(method, locks);
    } else if (frame.kind() == Frame::Kind::Compiled) {
      const CodeImage& image = frame.code().image;
      for (int32_t index = frame.site().scope; index != Scope::kNone; index = image.scopes[index].caller) {
        const Scope& scope = image.scopes[index];
        const Location* first = image.values.data() + scope.firstValue + scope.localCount + scope.stackCount;
        locks.clear();
        for (int i = scope.lockCount; i-- > 0;) locks.push_back(frame.read(first[i]).ref);
        visit(*scope.method, locks);
      }
    }
  }
}

// Adds the monitors in `held` to the snapshot, each with the depth of the frame that locked it.
void findMonitors(Thread& thread, const std::vector<Object*>& held, ThreadSnapshot& snapshot, RootScope& roots) {
  std::unordered_map<Object*, bool> isSettled;
  for (Object* lock : held) isSettled[lock] = false;
  int32_t depth = 0;
  forEachFrameWithLocks(thread, [&](Method& method, const std::vector<Object*>& locks) {
    for (Object* lock : locks) {
      auto found = isSettled.find(lock);
      if (found == isSettled.end()) continue;
      if (depth < std::ssize(snapshot.trace)) {
        snapshot.monitors.push_back({roots.keep(lock), depth});
        found->second = true;
      } else if ((lock->mark & mark::kLockMask) != mark::kInflated) {
        found->second = true;  // Below the end of a shortened trace, only inflated locks are listed.
      }
    }
    if (!isHiddenFrame(method)) depth++;
  });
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
  for (ThreadSnapshot& snapshot : snapshots) snapshot.synchronizers = byOwner[snapshot.thread.get()];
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
  JavaFrames frames(thread);
  snapshot.isInNative =
      &thread != &self && snapshot.status == ThreadStatus::Runnable && (frames.atEnd() || frames.method()->isNative());
  AwaitedLock awaited = awaitedLockOf(thread);
  if (snapshot.status == ThreadStatus::Blocked && awaited.owner == nullptr) {
    snapshot.status = ThreadStatus::Runnable;  // Its monitor has become free, so it waits only for a processor.
  } else {
    snapshot.awaited = roots.keep(awaited.lock);
    snapshot.awaitedOwner = roots.keep(awaited.owner);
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
  if (statusOf(thread) != ThreadStatus::Blocked && !(withSynchronizers && isParked(thread))) return nullptr;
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
      if (auto own = held.find(threads[i]); own != held.end())
        findMonitors(*threads[i], own->second, snapshots[i], roots);
    }
  }
  if (request.synchronizers) findSynchronizers(self, world, snapshots, roots);
  return snapshots;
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
