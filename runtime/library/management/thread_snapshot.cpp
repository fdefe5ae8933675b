#include "runtime/library/management/thread_snapshot.h"

#include <algorithm>
#include <unordered_set>

#include "runtime/code/compiled_method.h"
#include "runtime/library/support.h"
#include "runtime/thread/monitors.h"
#include "runtime/thread/threads.h"

namespace moka::library::management {
namespace {

ThreadStatus statusOf(Thread& thread) { return thread.javaThread->at<ThreadStatus>(offsets.Thread_threadStatus); }

bool isParked(Thread& thread) {
  return statusOf(thread) == ThreadStatus::Parked || statusOf(thread) == ThreadStatus::TimedParked;
}

Class* synchronizerClass() {
  return Loader::boot().findLoaded("java/util/concurrent/locks/AbstractOwnableSynchronizer");
}

// A java.lang.Thread, or null.
Object* ownerOfSynchronizer(Object* object) {
  Class* klass = synchronizerClass();
  if (klass == nullptr || !object->klass()->isSubtypeOf(klass)) return nullptr;
  return heap::load(object, requiredOffset(klass, "exclusiveOwnerThread"));
}

struct Wish {
  Object* lock = nullptr;
  Object* owner = nullptr;
};

Wish wishOf(Thread& thread) {
  if (isParked(thread)) {
    Object* blocker = heap::load(thread.javaThread, requiredOffset(classes.Thread, "parkBlocker"));
    return {blocker, blocker != nullptr ? ownerOfSynchronizer(blocker) : nullptr};
  }
  Object* lock = Handle(ThreadRecord::of(thread).awaitedObject).get();
  for (Thread* other : threads::all()) {
    if (lock != nullptr && monitors::holds(*other, lock)) return {lock, other->javaThread};
  }
  return {lock};
}

// Calls visit(method, locks) for each Java frame, youngest first. Compiled code may list locks that it did not take.
template <typename Visit>
void forEachFrameWithLocks(Thread& thread, Visit visit) {
  std::vector<Object*> locks;
  auto frameLock = thread.frameLocks.rbegin();
  for (Frame frame = Frame::top(thread); !frame.atEnd(); frame = frame.caller()) {
    if (frame.kind() == Frame::Kind::Interpreted && frame.interpreted().method != nullptr) {
      Method& method = *frame.interpreted().method;
      locks.clear();
      for (; frameLock != thread.frameLocks.rend() && frameLock->frame == frame.rbp(); ++frameLock) {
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

void findMonitors(Thread& self, Thread& thread, ThreadSnapshot& snapshot) {
  std::vector<Object*> held = monitors::heldBy(thread);
  std::vector<Object*> outsideFrames = held;
  int32_t depth = 0;
  forEachFrameWithLocks(thread, [&](Method& method, const std::vector<Object*>& locks) {
    for (Object* lock : locks) {
      if (std::ranges::count(held, lock) == 0) continue;
      std::erase(outsideFrames, lock);
      if (depth < std::ssize(snapshot.trace)) snapshot.monitors.push_back({self.handle(lock), depth});
    }
    if (!isHiddenFrame(method)) depth++;
  });
  for (Object* lock : outsideFrames) snapshot.monitors.push_back({self.handle(lock), -1});
}

ThreadSnapshot takeSnapshot(Thread& self, Thread& thread, SnapshotRequest request) {
  ThreadRecord& record = ThreadRecord::of(thread);
  ThreadSnapshot snapshot;
  snapshot.thread = self.handle(thread.javaThread);
  snapshot.status = statusOf(thread);
  snapshot.isSuspended = record.isSuspended;
  snapshot.osId = record.osId;
  snapshot.blocked = record.blocked;
  snapshot.waited = record.waited;
  snapshot.blocked.end();
  snapshot.waited.end();
  JavaFrames frames(thread);
  snapshot.isInNative =
      &thread != &self && snapshot.status == ThreadStatus::Runnable && (frames.atEnd() || frames.method()->isNative());
  Wish wish = wishOf(thread);
  snapshot.awaited = self.handle(wish.lock);
  snapshot.awaitedOwner = self.handle(wish.owner);
  if (request.maxDepth != 0) captureFrames(frames, std::max(request.maxDepth, 0), snapshot.trace);
  if (request.monitors) findMonitors(self, thread, snapshot);
  return snapshot;
}

// The thread that this one cannot go on without, or null.
Thread* blockerOf(Thread& thread, bool withSynchronizers) {
  if (statusOf(thread) != ThreadStatus::Blocked && !(withSynchronizers && isParked(thread))) return nullptr;
  Object* owner = wishOf(thread).owner;
  return owner != nullptr ? threads::of(owner) : nullptr;
}

}  // namespace

std::vector<Thread*> liveThreads() {
  std::vector<Thread*> live;
  for (Thread* thread : threads::all()) {
    if (thread->javaThread != nullptr && threads::of(thread->javaThread) == thread) live.push_back(thread);
  }
  return live;
}

std::vector<ThreadSnapshot> takeSnapshots(Thread& self, const std::vector<Thread*>& threads, SnapshotRequest request) {
  std::vector<ThreadSnapshot> snapshots;
  for (Thread* thread : threads) {
    snapshots.push_back(thread != nullptr ? takeSnapshot(self, *thread, request) : ThreadSnapshot());
  }
  if (!request.synchronizers || synchronizerClass() == nullptr) return snapshots;
  for (Object* synchronizer : collector->instancesOf(self, synchronizerClass())) {
    Object* owner = ownerOfSynchronizer(synchronizer);
    for (ThreadSnapshot& snapshot : snapshots) {
      if (owner != nullptr && snapshot.thread.get() == owner)
        snapshot.synchronizers.push_back(self.handle(synchronizer));
    }
  }
  return snapshots;
}

// A thread waits for at most one other, so a walk from each one finds every cycle.
std::vector<std::vector<Thread*>> findDeadlocks(bool withSynchronizers) {
  std::vector<std::vector<Thread*>> cycles;
  std::unordered_set<Thread*> seen;
  for (Thread* thread : liveThreads()) {
    std::vector<Thread*> path;
    for (; thread != nullptr && seen.insert(thread).second; thread = blockerOf(*thread, withSynchronizers)) {
      path.push_back(thread);
    }
    if (auto start = std::ranges::find(path, thread); start != path.end()) cycles.emplace_back(start, path.end());
  }
  return cycles;
}

}  // namespace moka::library::management
