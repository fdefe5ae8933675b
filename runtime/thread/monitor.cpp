#include "runtime/thread/monitor.h"

#include "runtime/thread/backoff.h"
#include "runtime/thread/blocking_events.h"
#include "runtime/thread/identity_hash.h"
#include "runtime/thread/monitor_table.h"
#include "runtime/thread/safepoint.h"
#include "runtime/thread/threads.h"

namespace moka {

Monitor& Monitor::inflate(Thread& self, Object* object) {
  if ((object->mark.load() & mark::kLockMask) == mark::kInflated) return MonitorTable::find(object);
  identityHash(self, object);
  return MonitorTable::findOrAdd(object);
}

void Monitor::releaseAllOf(Thread& self) {
  if (self.blocking.ownedMonitors == 0) return;
  NoSafepointScope still;
  for (Monitor* monitor : MonitorTable::all(still)) {
    if (monitor->isOwnedBy(self)) monitor->release(self);
  }
}

void Monitor::WaiterQueue::push(Thread* waiter) {
  waiter->blocking.previousWaiter = last_;
  if (last_ == nullptr) {
    first_ = waiter;
  } else {
    last_->blocking.nextWaiter = waiter;
  }
  last_ = waiter;
}

Thread* Monitor::WaiterQueue::pop() {
  Thread* waiter = first_;
  if (waiter != nullptr) remove(waiter);
  return waiter;
}

void Monitor::WaiterQueue::remove(Thread* waiter) {
  if (waiter != first_ && waiter->blocking.previousWaiter == nullptr) return;
  Thread* previous = std::exchange(waiter->blocking.previousWaiter, nullptr);
  Thread* next = std::exchange(waiter->blocking.nextWaiter, nullptr);
  if (previous == nullptr) {
    first_ = next;
  } else {
    previous->blocking.nextWaiter = next;
  }
  if (next == nullptr) {
    last_ = previous;
  } else {
    next->blocking.previousWaiter = previous;
  }
}

void Monitor::claim(Thread& self, int64_t entries) {
  owner_.store(&self, std::memory_order_relaxed);
  isUnclaimed_.store(false, std::memory_order_release);
  entries_ = entries;
  self.blocking.ownedMonitors++;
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
  Thread* next = notified_.pop();
  // A suspended thread would not take the lock, and so would not wake the next in its turn.
  for (; next != nullptr && next->requests.isSuspended; next = notified_.pop()) next->wakeUp.grant();
  self.blocking.ownedMonitors--;
  previousOwner_ = &self;
  owner_.store(nullptr, std::memory_order_relaxed);
  if (lock_.exchange(kFree) == kHeldWithSleepers) futexWake(lock_, 1);
  if (next != nullptr) next->wakeUp.grant();
}

void Monitor::enter(Thread& self) {
  if (isOwnedBy(self)) return reenter();
  if (trySpin()) return claim(self, 1);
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
  self.blocking.isNotified = false;
  self.blocking.awaitedMonitor = this;
  waiting_.push(&self);
  users_++;
  threads::setStatus(self, millis == 0 ? ThreadStatus::Waiting : ThreadStatus::TimedWaiting);
  release(self);
  while (!self.blocking.isNotified && !threads::isInterrupted(self) && !deadline.hasPassed()) {
    SafeScope safe(self);
    self.wakeUp.await(deadline);
  }
  if (!trySpin()) blockUntilLocked(self);
  claim(self, entries);
  self.blocking.awaitedMonitor = nullptr;
  threads::setStatus(self, ThreadStatus::Runnable);
  bool isNotified = self.blocking.isNotified;
  (isNotified ? notified_ : waiting_).remove(&self);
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
  while (Thread* waiter = waiting_.pop()) {
    threads::setStatus(*waiter, ThreadStatus::Blocked);
    waiter->blocking.isNotified = true;
    notified_.push(waiter);
    if (!all) return;
  }
}

}  // namespace moka
