// Raw monitors, the locks that agents use. They work on any thread and in any phase, even with no VM yet.
//
// A thread that is suspended must not take one. A debugger holds its own monitors while it suspends threads, and so
// counts on no suspended thread ever holding them.
#include <algorithm>
#include <deque>
#include <optional>
#include <thread>

#include "runtime/object/well_known.h"
#include "runtime/service/jvmti/function_table.h"
#include "runtime/thread/threads.h"

namespace moka::jvmti {
namespace {

constexpr uint32_t kValidMonitor = 0x4d6f6b61;

struct Waiter {
  Permit& wakeUp;
  std::atomic<bool> isNotified = false;
};

struct RawMonitor {
  uint32_t validity = kValidMonitor;
  std::mutex mutex;  // Its holder runs the agent's code, which may do anything, so it can have no rank.
  std::atomic<std::thread::id> owner;
  int64_t entries = 0;
  std::deque<Waiter*> waiters;

  bool isOwned() const { return owner.load(std::memory_order_relaxed) == std::this_thread::get_id(); }
};

// The calling thread, if it is in native code. Inside a collection's or a heap walk's callback it is Running instead,
// and must stay so.
Thread* nativeThread() {
  Thread* self = Thread::current();
  return self != nullptr && self->state == ThreadState::Safe ? self : nullptr;
}

void acquire(RawMonitor& monitor, int64_t entries) {
  Thread* self = nativeThread();
  monitor.mutex.lock();
  while (self != nullptr && self->requests.isSuspended) {
    monitor.mutex.unlock();
    { RunningScope untilResumed(*self); }
    monitor.mutex.lock();
  }
  monitor.owner = std::this_thread::get_id();
  monitor.entries = entries;
}

void release(RawMonitor& monitor) {
  monitor.owner = std::thread::id();
  monitor.mutex.unlock();
}

// A waiter cannot leave before it has the monitor again, so it is still there to be woken.
void wakeOne(RawMonitor& monitor) {
  if (monitor.waiters.empty()) return;
  Waiter* waiter = monitor.waiters.front();
  monitor.waiters.pop_front();
  waiter->isNotified = true;
  waiter->wakeUp.grant();
}

// Whether the thread has been interrupted. Clears its flag, and that of the virtual thread which it may be running.
bool takeInterrupt(Thread* self) {
  if (self == nullptr || phase != JVMTI_PHASE_LIVE) return false;
  RunningScope running(*self);
  auto flagOf = [](Object * thread) -> auto& { return thread->at<std::atomic<bool>>(offsets.Thread_interrupted); };
  if (self->javaThread == nullptr || !flagOf(self->javaThread).exchange(false)) return false;
  if (self->currentThread != self->javaThread) flagOf(self->currentThread) = false;
  return true;
}

Outcome<RawMonitor*> monitorOf(jrawMonitorID id) {
  auto* monitor = reinterpret_cast<RawMonitor*>(id);
  if (monitor == nullptr || monitor->validity != kValidMonitor) return JVMTI_ERROR_INVALID_MONITOR;
  return monitor;
}

Outcome<RawMonitor*> ownedMonitorOf(jrawMonitorID id) {
  RawMonitor* monitor = MOKA_TRY(monitorOf(id));
  if (!monitor->isOwned()) return JVMTI_ERROR_NOT_MONITOR_OWNER;
  return monitor;
}

Outcome<> create(Environment& /*env*/, std::string_view /*name*/, jrawMonitorID& id) {
  id = reinterpret_cast<jrawMonitorID>(new RawMonitor);
  return {};
}

Outcome<> destroy(Environment& /*env*/, jrawMonitorID id) {
  RawMonitor* monitor = MOKA_TRY(monitorOf(id));
  if (!monitor->isOwned() && !monitor->mutex.try_lock()) return JVMTI_ERROR_NOT_MONITOR_OWNER;
  std::atomic_ref(monitor->validity) = 0;
  release(*monitor);
  delete monitor;
  return {};
}

Outcome<> enter(Environment& /*env*/, jrawMonitorID id) {
  RawMonitor* monitor = MOKA_TRY(monitorOf(id));
  if (monitor->isOwned()) {
    monitor->entries++;
  } else {
    acquire(*monitor, 1);
  }
  return {};
}

Outcome<> exit(Environment& /*env*/, jrawMonitorID id) {
  RawMonitor* monitor = MOKA_TRY(ownedMonitorOf(id));
  if (--monitor->entries == 0) release(*monitor);
  return {};
}

Outcome<> wait(Environment& /*env*/, jrawMonitorID id, jlong millis) {
  RawMonitor* monitor = MOKA_TRY(ownedMonitorOf(id));
  Thread* self = nativeThread();
  Permit ownPermit;
  Waiter waiter{self != nullptr ? self->wakeUp : ownPermit};  // An interrupt grants the thread's.
  Deadline deadline = millis > 0 ? Deadline::afterMillis(millis) : Deadline{};
  int64_t entries = monitor->entries;
  monitor->waiters.push_back(&waiter);
  release(*monitor);
  bool isInterrupted = false;
  while (!waiter.isNotified && !deadline.hasPassed() && !(isInterrupted = takeInterrupt(self))) {
    waiter.wakeUp.await(deadline);
  }
  acquire(*monitor, entries);
  std::erase(monitor->waiters, &waiter);
  if (isInterrupted && waiter.isNotified) wakeOne(*monitor);  // Or else the notification would be lost.
  return isInterrupted ? JVMTI_ERROR_INTERRUPT : Outcome<>();
}

template <bool kAll>
Outcome<> notify(Environment& /*env*/, jrawMonitorID id) {
  RawMonitor* monitor = MOKA_TRY(ownedMonitorOf(id));
  do {
    wakeOne(*monitor);
  } while (kAll && !monitor->waiters.empty());
  return {};
}

const Subscription kFunctions(tableIsBeingFilled, [](FunctionTable& table) {
  fill<create, kOnLoadOrLive>(table.CreateRawMonitor);
  fill<destroy, kOnLoadOrLive>(table.DestroyRawMonitor);
  fill<enter, kAnyPhase>(table.RawMonitorEnter);
  fill<exit, kAnyPhase>(table.RawMonitorExit);
  fill<wait, kAnyPhase>(table.RawMonitorWait);
  fill<notify<false>, kAnyPhase>(table.RawMonitorNotify);
  fill<notify<true>, kAnyPhase>(table.RawMonitorNotifyAll);
});

}  // namespace
}  // namespace moka::jvmti
