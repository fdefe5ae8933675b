#include "runtime/thread/safepoint.h"

#include "runtime/base/counters.h"
#include "runtime/base/log.h"
#include "runtime/base/membarrier.h"
#include "runtime/base/patience.h"
#include "runtime/thread/list_lock_state.h"
#include "runtime/thread/thread_list.h"

namespace moka {
namespace {

std::atomic<int32_t> restarts;         // Stopped threads wait for it to change.
std::atomic<int32_t> awaitingRestart;  // How many do.
thread_local int listLockDepth = 0;
std::atomic<Thread*> stopper;
int stopDepth = 0;
int64_t stopStartNanos = 0;

// Whether the thread has stopped: it is Safe and outside any JNI critical region. Inside one it holds raw pointers, so
// it must run on until it leaves. The state is read again after the count, because the thread may have become Running
// in between in order to change the count.
bool isStopped(Thread& thread) {
  return thread.state.load() == ThreadState::Safe && std::atomic_ref(thread.jni.criticalRegions).load() == 0 &&
         thread.state.load() == ThreadState::Safe;
}

bool mustWait(Thread& self) { return listLockDepth == 0 && (stopper.load() != nullptr || self.requests.isSuspended); }

// Disarms the thread's poll, unless an asynchronous request (see async.h) is still waiting, or the collector watches
// it.
void disarmIfIdle(Thread& thread) {
  bool staysArmed = thread.requests.isSuspended || thread.requests.hasException() || thread.gc.isWatched;
  thread.stackLimit.store(staysArmed ? Thread::kPollArmed : thread.os.realStackLimit, std::memory_order_release);
}

void endWatch(Thread& thread) {
  if (thread.gc.isWatched.load(std::memory_order_relaxed)) collectorHooks->wake(thread);
}

// Takes the thread list's mutex, which may be nested. The thread is Safe while it waits, since the holder may be
// stopping the world.
void lockList(Thread& self) {
  possibleSafepoint();
  while (listLockDepth == 0) {
    becomeSafe(self);
    ThreadList::instance().mutex.lock();
    self.state.store(ThreadState::Running);
    endWatch(self);
    if (!self.requests.isSuspended || self.jni.criticalRegions != 0) break;
    // It was suspended while it waited, and must not go on.
    ThreadList::instance().mutex.unlock();
    pollSafepoint(self);
  }
  listLockDepth++;
}

void unlockList() {
  if (--listLockDepth == 0) ThreadList::instance().mutex.unlock();
}

void stop(Thread& self, std::span<Thread* const> threads) {
  stopper.store(&self);
  for (Thread* thread : threads) {
    if (thread != &self) thread->stackLimit.store(Thread::kPollArmed, std::memory_order_release);
  }
  std::atomic_thread_fence(std::memory_order_seq_cst);
  bool stopsOthers = threads.size() > 1 || (threads.size() == 1 && threads[0] != &self);
  if (stopsFenceAllThreads && stopsOthers) membarrier::fenceAllThreads();
  for (Thread* thread : threads) {
    for (Patience patience; thread != &self && !isStopped(*thread);) patience.wait();
  }
}

void stopAll(Thread& self, std::span<Thread* const> threads) {
  MOKA_CHECK(stopper.load() == nullptr);
  stopStartNanos = log::uptimeNanos();
  stop(self, threads);
  int64_t syncNanos = log::uptimeNanos() - stopStartNanos;
  counters::safepoints.add(1);
  counters::safepointSyncNanos.add(syncNanos);
  log::info(log::Tag::Safepoint, "Stopped {} threads in {} ns", threads.size() - 1, syncNanos);
}

void restart(std::span<Thread* const> threads) {
  for (Thread* thread : threads) disarmIfIdle(*thread);
  stopper.store(nullptr);
  restarts++;
  if (awaitingRestart != 0) futexWake(restarts, INT32_MAX);
}

}  // namespace

bool holdsThreadList() { return listLockDepth > 0; }

ThreadListLock::ThreadListLock(Thread& self) { lockList(self); }
ThreadListLock::~ThreadListLock() { unlockList(); }

void pollSafepoint(Thread& self) {
  while (self.jni.criticalRegions == 0) {
    int32_t seen = restarts.load();
    if (!self.pollIsArmed()) return;
    if (!mustWait(self)) {
      endWatch(self);
      disarmIfIdle(self);
      std::atomic_thread_fence(std::memory_order_seq_cst);
      if (!mustWait(self)) return;
      self.stackLimit.store(Thread::kPollArmed);  // A stop began meanwhile, and its request was overwritten.
    }
    becomeSafe(self);
    awaitingRestart++;
    futexWait(restarts, seen);
    awaitingRestart--;
    self.state.store(ThreadState::Running);
  }
}

void moveFencesToStops(Thread& self) {
  static std::atomic<bool> wasTried;
  if (wasTried.exchange(true)) return;
  {
    SafeScope safe(self);
    if (!membarrier::enable()) return;
  }
  ThreadListLock betweenStops(self);
  stopsFenceAllThreads = true;
}

StopTheWorld::StopTheWorld(Thread& self, Watches watches) {
  lockList(self);
  const std::vector<Thread*>& threads = ThreadList::instance().threads;
  if (stopDepth++ == 0) stopAll(self, threads);
  if (watches == Watches::Stay) return;
  for (Thread* thread : threads) endWatch(*thread);
}

bool StopTheWorld::isNested() { return stopDepth > 1; }

StopTheWorld::~StopTheWorld() {
  if (--stopDepth == 0) {
    counters::safepointNanos.add(log::uptimeNanos() - stopStartNanos);
    restart(ThreadList::instance().threads);
  }
  unlockList();
}

StopThreads::StopThreads(Thread& self, const ThreadListLock& /*lock*/, std::vector<Thread*> threads)
    : threads_(std::move(threads)) {
  MOKA_CHECK(stopper.load() == nullptr);
  std::erase(threads_, nullptr);
  stop(self, threads_);
  for (Thread* thread : threads_) endWatch(*thread);
}

StopThreads::~StopThreads() { restart(threads_); }

}  // namespace moka
