// Fast locking with the lock stack, and inflating a fast lock to a Monitor.
//
// Locks may nest to any depth, but only the youngest entries of the lock stack are ever searched. If the object is not
// among them and there are more, all the thread's locks are inflated to monitors, which need no search. That happens to
// an entry at most once, so locking takes constant time on average.
#include "runtime/thread/locking.h"

#include <algorithm>

#include "runtime/base/rules.h"
#include "runtime/thread/backoff.h"
#include "runtime/thread/biased_locking.h"
#include "runtime/thread/blocking_events.h"
#include "runtime/thread/monitor_table.h"
#include "runtime/thread/raise.h"
#include "runtime/thread/threads.h"

namespace moka::locking {
namespace {

constexpr ptrdiff_t kSearchedEntries = 64;

uint32_t lockState(Object* object) { return object->mark.load(std::memory_order_acquire) & mark::kLockMask; }

// Atomically changes the lock bits, and returns false if they are not `from`. It retries if another thread changes the
// rest of the mark word by assigning a hash.
bool changeLockState(Object* object, uint32_t from, uint32_t to) {
  uint32_t word = object->mark.load(std::memory_order_relaxed);
  while ((word & mark::kLockMask) == from) {
    if (object->mark.compare_exchange_weak(word, (word & ~mark::kLockMask) | to)) return true;
  }
  return false;
}

bool isTooDeepToSearch(LockStack& stack) { return std::ssize(stack.entries()) > kSearchedEntries; }

// Inflates every lock on the thread's lock stack, which leaves the stack empty.
void inflateAll(Thread& self) {
  LockStack& stack = self.stack.lockStack;
  for (uintptr_t entry : stack.entries()) {
    Monitor& monitor = Monitor::inflate(self, LockStack::objectOf(entry));
    if (LockStack::isRecursive(entry)) {
      monitor.reenter();
    } else {
      monitor.claim(self, 1);
    }
  }
  stack.top = stack.bottom();
}

// Returns the youngest entry for the object on the lock stack, or null if it has none. If the stack is too deep to
// search, this may inflate all its locks and return null, so the caller must then check for a monitor.
uintptr_t* youngestEntry(Thread& self, Object* object) {
  LockStack& stack = self.stack.lockStack;
  bool isTooDeep = isTooDeepToSearch(stack);
  uintptr_t* oldest = isTooDeep ? stack.top - kSearchedEntries : stack.bottom();
  for (uintptr_t* entry = stack.top; entry-- != oldest;) {
    if (LockStack::objectOf(*entry) == object) return entry;
  }
  if (isTooDeep) inflateAll(self);
  return nullptr;
}

bool tryFastEnter(Thread& self, Object* object) {
  if (flags::UseBiasedLocking && biased_locking::tryEnter(self.stack.lockStack, object)) return true;
  auto entry = reinterpret_cast<uintptr_t>(object);
  for (Backoff backoff; backoff.mayRetry() && lockState(object) != mark::kInflated; backoff.wait()) {
    biased_locking::revoke(self.stack.lockStack, object);
    if (changeLockState(object, mark::kUnlocked, mark::kFastLocked)) {
      self.stack.lockStack.push(entry);
      return true;
    }
    if (youngestEntry(self, object) != nullptr) {
      self.stack.lockStack.push(entry | LockStack::kRecursive);
      return true;
    }
  }
  return false;
}

}  // namespace

Thrown raiseNotOwner(Thread& self) {
  return raiseMessage(self, Error::IllegalMonitorState, "current thread is not owner");
}

// If this thread had fast-locked the object, its entries move from the lock stack to the monitor.
Monitor& monitorOf(Thread& self, Object* object) {
  Monitor& monitor = Monitor::inflate(self, object);
  if (!monitor.isUnclaimed()) return monitor;
  LockStack& stack = self.stack.lockStack;
  if (isTooDeepToSearch(stack)) inflateAll(self);
  biased_locking::revokeHeld(stack);
  uintptr_t* kept =
      std::remove_if(stack.bottom(), stack.top, [&](uintptr_t entry) { return LockStack::objectOf(entry) == object; });
  if (kept != stack.top) monitor.claim(self, std::exchange(stack.top, kept) - kept);
  return monitor;
}

bool tryReenter(Thread& self, Object* object) {
  LockStack& stack = self.stack.lockStack;
  if (flags::UseBiasedLocking || lockState(object) != mark::kFastLocked || youngestEntry(self, object) == nullptr)
    return false;
  stack.push(reinterpret_cast<uintptr_t>(object) | LockStack::kRecursive);
  return true;
}

void enter(Thread& self, Handle object) {
  possibleSafepoint();
  if (!tryFastEnter(self, object.get())) monitorOf(self, object.get()).enter(self);
}

Monitor* enterUnlessBusy(Thread& self, Object* object) {
  if (tryFastEnter(self, object)) return nullptr;
  Monitor& monitor = monitorOf(self, object);
  return monitor.enterIfSoonFree(self) ? nullptr : &monitor;
}

bool exit(Thread& self, Object* object) {
  LockStack& stack = self.stack.lockStack;
  if (uintptr_t* entry = lockState(object) == mark::kFastLocked ? youngestEntry(self, object) : nullptr) {
    if (entry + 1 != stack.top) biased_locking::revokeHeld(stack);
    if (LockStack::isBiased(std::atomic_ref(*entry).load()) && biased_locking::tryExit(stack)) return true;
    if (LockStack::isRecursive(*entry) || changeLockState(object, mark::kFastLocked, mark::kUnlocked)) {
      stack.top = std::copy(entry + 1, stack.top, entry);
      return true;
    }
  }
  if (lockState(object) != mark::kInflated) return false;
  Monitor& monitor = monitorOf(self, object);
  if (!monitor.isOwnedBy(self)) return false;
  monitor.exit(self);
  return true;
}

bool holds(Thread& self, Object* object) {
  if (lockState(object) == mark::kFastLocked && youngestEntry(self, object) != nullptr) return true;
  return lockState(object) == mark::kInflated && monitorOf(self, object).isOwnedBy(self);
}

void noteHolders(const WorldStopped& world) {
  for (NoSafepointScope still; Monitor * monitor : MonitorTable::all(still)) monitor->noteHolder(nullptr);
  for (Thread* thread : threads::all(world)) {
    for (uintptr_t entry : thread->stack.lockStack.entries()) {
      Object* object = LockStack::objectOf(entry);
      if (lockState(object) == mark::kInflated) MonitorTable::find(object).noteHolder(thread);
    }
  }
}

std::unordered_map<Thread*, std::vector<Object*>> heldByEachThread(const WorldStopped& world) {
  std::unordered_map<Thread*, std::vector<Object*>> held;
  for (NoSafepointScope still; Monitor * monitor : MonitorTable::all(still)) {
    if (!monitor->isUnclaimed() && monitor->holder() != nullptr) held[monitor->holder()].push_back(monitor->object());
  }
  for (Thread* thread : threads::all(world)) {
    for (Object* object : LockStack::objectsOf(thread->stack.lockStack.entries())) held[thread].push_back(object);
  }
  return held;
}

Result<void> wait(Thread& self, Handle object, int64_t millis) {
  if (millis < 0) return raiseMessage(self, Error::IllegalArgument, "timeout value is negative");
  if (!holds(self, object.get())) return raiseNotOwner(self);
  int64_t startNanos = startNanosFor(events::waitEnded);
  events::waitBegins.announce(self, object, millis);
  bool mayWait = !threads::isInterrupted(self) || events::wantsWaitersWoken;  // That event pairs with waitBegins.
  bool isNotified = mayWait && monitorOf(self, object.get()).wait(self, millis);
  return endWait(self, object, startNanos, millis, isNotified);
}

Result<void> endWait(Thread& self, Handle object, int64_t startNanos, int64_t millis, bool isNotified) {
  events::waitEnded.announce(self, {object, startNanos, millis, !isNotified && !threads::isInterrupted(self)});
  // A thread that is both notified and interrupted keeps its flag, so that the notification is not lost.
  if (isNotified) return {};
  return threads::checkInterrupt(self);
}

Result<void> notify(Thread& self, Handle object, bool all) {
  if (!holds(self, object.get())) return raiseNotOwner(self);
  if (lockState(object.get()) == mark::kInflated) monitorOf(self, object.get()).notify(all);
  return {};
}

int64_t countHeld(Thread& self) { return std::ssize(self.stack.lockStack.entries()) + Monitor::entriesOf(self); }

void gatherOnLockStack(Thread& self) {
  biased_locking::revokeHeld(self.stack.lockStack);
  Monitor::disownAllOf(self);
}

void exitAll(Thread& self) {
  LockStack& stack = self.stack.lockStack;
  while (!stack.entries().empty()) exit(self, LockStack::objectOf(stack.entries().back()));
  Monitor::releaseAllOf(self);
}

void deflateIdle(const WorldStopped& world, size_t most) { MonitorTable::deflateIdle(world, most); }

}  // namespace moka::locking
