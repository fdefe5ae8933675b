#include "runtime/thread/monitor.h"

#include "runtime/thread/backoff.h"
#include "runtime/thread/blocking_events.h"
#include "runtime/thread/identity_hash.h"
#include "runtime/thread/monitor_table.h"
#include "runtime/thread/reference_turn.h"
#include "runtime/thread/safepoint.h"
#include "runtime/thread/threads.h"
#include "runtime/thread/virtual_threads.h"

namespace moka {

Monitor& Monitor::inflate(Thread& self, Object* object) {
  if ((object->mark.load() & mark::kLockMask) == mark::kInflated) return MonitorTable::find(object);
  identityHash(self, object);
  return MonitorTable::findOrAdd(object);
}

void Monitor::releaseAllOf(Thread& self) {
  while (Monitor* monitor = self.blocking.ownedMonitors) monitor->release(self);
}

void Monitor::disownAllOf(Thread& self) {
  while (Monitor* monitor = self.blocking.ownedMonitors) {
    auto entry = reinterpret_cast<uintptr_t>(monitor->object());
    for (int64_t i = 0; i < monitor->entries_; i++)
      self.stack.lockStack.push(i == 0 ? entry : entry | LockStack::kRecursive);
    monitor->unlinkFromOwner(self);
    monitor->notedHolder_ = nullptr;
    monitor->isUnclaimed_.store(true, std::memory_order_release);
  }
}

int64_t Monitor::entriesOf(const Thread& self) {
  int64_t entries = 0;
  for (Monitor* owned = self.blocking.ownedMonitors; owned != nullptr; owned = owned->nextOwned_)
    entries += owned->entries_;
  return entries;
}

void Monitor::listOwnedBy(const Thread& owner, std::vector<Object*>& objects) {
  for (Monitor* monitor = owner.blocking.ownedMonitors; monitor != nullptr; monitor = monitor->nextOwned_)
    objects.push_back(monitor->object());
}

void Monitor::claim(Thread& self, int64_t entries) {
  owner_.store(&self, std::memory_order_relaxed);
  if (isUnclaimed_.load(std::memory_order_relaxed)) isUnclaimed_.store(false, std::memory_order_release);
  entries_ = entries;
  nextOwned_ = std::exchange(self.blocking.ownedMonitors, this);
}

// Locks nest, so the monitor is nearly always the first of the list.
void Monitor::unlinkFromOwner(Thread& self) {
  Monitor** link = &self.blocking.ownedMonitors;
  while (*link != this) link = &(*link)->nextOwned_;
  *link = nextOwned_;
  owner_.store(nullptr, std::memory_order_relaxed);
}

bool Monitor::trySpin() {
  for (Backoff backoff; backoff.mayRetry(); backoff.wait()) {
    int32_t state = lock_.load(std::memory_order_relaxed);
    if (state == kFree && lock_.compare_exchange_weak(state, kHeld)) return true;
  }
  return false;
}

void Monitor::blockUntilLocked(Thread& self) {
  self.blocking.awaitedMonitor = this;
  threads::setStatus(self, ThreadStatus::Blocked);
  // The lock is taken only while Running, so that a stopped or suspended thread is never seen holding it without being
  // its owner. A thread that is suspended when it is woken passes the wake-up on to another.
  while (lock_.exchange(kHeldWithSleepers) != kFree) {
    SafeScope safe(self);
    futexWait(lock_, kHeldWithSleepers);
    if (self.requests.isSuspended) futexWake(lock_, 1);
  }
  self.blocking.awaitedMonitor = nullptr;
  threads::setStatus(self, ThreadStatus::Runnable);
}

void Monitor::release(Thread& self) {
  Waiter* notified = notified_.pop();
  // A suspended thread would not take the lock, and so would not wake the next in its turn.
  for (; notified != nullptr && notified->thread->requests.isSuspended; notified = notified_.pop())
    notified->thread->wakeUp.grant();
  Thread* next = notified != nullptr ? notified->thread : nullptr;
  previousOwner_ = &self;
  unlinkFromOwner(self);
  if (lock_.exchange(kFree) == kHeldWithSleepers) {
    if (users_ != 0) futexWake(lock_, 1);
    if (virtualUsers_ != 0) unblockOneVirtual();
  }
  if (next != nullptr) next->wakeUp.grant();
}

bool Monitor::enterIfSoonFree(Thread& self) {
  if (isOwnedBy(self)) {
    reenter();
    return true;
  }
  if (!trySpin()) return false;
  claim(self, 1);
  return true;
}

void Monitor::enter(Thread& self) {
  if (enterIfSoonFree(self)) return;
  users_++;
  int64_t startNanos = startNanosFor(events::monitorEntered);
  self.blocking.awaitedMonitor = this;
  events::monitorContended.announce(self, Handle(object_));
  blockUntilLocked(self);
  users_--;
  claim(self, 1);
  events::monitorEntered.announce(self, {Handle(object_), startNanos, previousOwner_});
}

void Monitor::exit(Thread& self) {
  if (--entries_ == 0) release(self);
}

[[gnu::flatten]] bool Monitor::tryEnter(Thread* self, Object* object) {
  if ((object->mark.load() & mark::kLockMask) != mark::kInflated) return false;
  Monitor& monitor = MonitorTable::find(object);
  if (monitor.isOwnedBy(*self)) {
    monitor.reenter();
    return true;
  }
  int32_t expected = kFree;
  if (!monitor.lock_.compare_exchange_strong(expected, kHeld)) return false;
  monitor.claim(*self, 1);
  return true;
}

[[gnu::flatten]] bool Monitor::tryExit(Thread& self, Object* object) {
  if ((object->mark.load() & mark::kLockMask) != mark::kInflated) return false;
  Monitor& monitor = MonitorTable::find(object);
  if (!monitor.isOwnedBy(self)) return false;
  monitor.exit(self);
  return true;
}

bool Monitor::wait(Thread& self, int64_t millis) {
  Deadline deadline = millis == 0 ? Deadline{} : Deadline::afterMillis(millis);
  int64_t entries = entries_;
  Waiter waiter{.thread = &self};
  self.blocking.awaitedMonitor = this;
  waiting_.push(&waiter);
  users_++;
  threads::setStatus(self, millis == 0 ? ThreadStatus::Waiting : ThreadStatus::TimedWaiting);
  reference_turn::end(self);
  release(self);
  while (!waiter.isNotified && !threads::isInterrupted(self) && !deadline.hasPassed()) {
    SafeScope safe(self);
    self.wakeUp.await(deadline);
  }
  reference_turn::take(self);
  if (!trySpin()) blockUntilLocked(self);
  claim(self, entries);
  self.blocking.awaitedMonitor = nullptr;
  threads::setStatus(self, ThreadStatus::Runnable);
  bool isNotified = waiter.isNotified;
  (isNotified ? notified_ : waiting_).remove(&waiter);
  if (events::wantsWaitersWoken) announceWoken(self, !isNotified && !threads::isInterrupted(self));
  users_--;
  return isNotified;
}

// Only the owner can leave the queue of waiters, and it must do so first, since a listener may itself wait. So the
// thread has had to take the lock, and gives it up once more here.
void Monitor::announceWoken(Thread& self, bool hasTimedOut) {
  int64_t entries = entries_;
  release(self);
  events::waiterWoken.announce(self, Handle(object_), hasTimedOut);
  if (!trySpin()) blockUntilLocked(self);
  claim(self, entries);
}

void Monitor::notify(bool all) {
  while (Waiter* waiter = waiting_.pop()) {
    if (waiter->thread != nullptr) {
      threads::setStatus(*waiter->thread, ThreadStatus::Blocked);
      reference_turn::offer(*waiter->thread);
      waiter->isNotified = true;
      notified_.push(waiter);
    } else {
      waiter->isNotified = true;
      virtual_threads::noteNotified(*waiter->virtualThread);
      lockOrQueue(*waiter);  // This queues it, since we hold the lock.
    }
    if (!all) return;
  }
}

void Monitor::beginVirtualWait(Thread& self, Waiter& waiter) {
  waiting_.push(&waiter);
  release(self);
}

bool Monitor::lockOrQueue(Waiter& waiter) {
  std::lock_guard guard(blockedVirtualMutex_);
  // Whoever has the lock afterwards will wake another thread when it releases it, as in blockUntilLocked().
  bool isTaken = lock_.exchange(kHeldWithSleepers) == kFree;
  if (!isTaken) blockedVirtual_.push(&waiter);
  return isTaken;
}

void Monitor::lockPinned(Thread& self, Waiter& waiter) {
  users_++;
  // The waiter must not stay queued, where it would use up the wake-up of another.
  {
    std::lock_guard guard(blockedVirtualMutex_);
    blockedVirtual_.remove(&waiter);
  }
  blockUntilLocked(self);
  users_--;
}

void Monitor::claimAsVirtual(Thread& self, Waiter& waiter, int64_t entries) {
  claim(self, entries);
  waiting_.remove(&waiter);
  std::lock_guard guard(blockedVirtualMutex_);
  blockedVirtual_.remove(&waiter);
  virtualUsers_--;
}

void Monitor::unblockOneVirtual() {
  Object* thread = nullptr;
  {
    std::lock_guard guard(blockedVirtualMutex_);
    if (Waiter* waiter = blockedVirtual_.pop()) thread = *waiter->virtualThread;
  }
  if (thread != nullptr) virtual_threads::unblock(thread);
}

}  // namespace moka
