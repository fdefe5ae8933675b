#include "runtime/exec/virtual_blocking.h"

#include <memory>

#include "runtime/exec/continuation.h"
#include "runtime/object/roots.h"
#include "runtime/thread/blocking_events.h"
#include "runtime/thread/locking.h"
#include "runtime/thread/monitor.h"
#include "runtime/thread/threads.h"
#include "runtime/thread/virtual_threads.h"

namespace moka {
namespace {

using virtual_threads::State;
using virtual_threads::stateOf;

// Whether the thread carries a virtual thread that might leave it. The state shows that the JDK is not in the middle of
// parking it.
bool mayUnmount(Thread& self) {
  const RunningContinuation* entry = self.stack.continuation;
  return entry != nullptr && entry->isVirtualThread && !jdk.monitorsPin && self.stack.pins == 0 &&
         self.currentThread != self.javaThread && stateOf(self.currentThread) == State::Running;
}

// Returns false if the thread is pinned, or if the heap has no room for its frames. It must then block its carrier.
bool prepareToUnmount(Thread& self, FramesToFreeze& frames) {
  Result<continuation::Pin> pin = continuation::prepareToYield(self, frames);
  if (!pin) self.pendingException = nullptr;
  return pin && pin.value() == continuation::Pin::None;
}

// A virtual thread that wants a monitor's lock. It deletes itself once it has that.
class Contender : public Resumption {
 public:
  Contender(Thread& self, Monitor& monitor, int64_t entries)
      : monitor(monitor), waiter{.virtualThread = globalRoots().addAnywhere(self.currentThread)}, entries_(entries) {
    monitor.registerVirtual();
  }
  virtual ~Contender() { globalRoots().release(waiter.virtualThread); }
  Contender(const Contender&) = delete;
  Contender& operator=(const Contender&) = delete;

  // Tries to take the lock, and unmounts the thread if that fails.
  void resume(Thread& self) final {
    if (!monitor.lockOrQueue(waiter)) {
      FramesToFreeze frames(self);
      if (prepareToUnmount(self, frames)) {
        stateOf(self.currentThread) = State::Blocking;
        return continuation::freeze(self, frames, this);
      }
      monitor.lockPinned(self, waiter);
    }
    monitor.claimAsVirtual(self, waiter, entries_);
    std::unique_ptr<Contender> owned(this);
    finish(self, self.handle(monitor.object()));
  }

  Monitor& monitor;
  Waiter waiter;

 private:
  virtual void finish(Thread& self, Handle object) = 0;

  int64_t entries_;
};

class Entering final : public Contender {
 public:
  Entering(Thread& self, Monitor& monitor, OnceLocked onceLocked)
      : Contender(self, monitor, 1), onceLocked_(onceLocked) {}

 private:
  void finish(Thread& self, Handle object) override {
    events::monitorEntered.announce(self, {object, startNanos_, monitor.previousOwner()});
    if (onceLocked_ != nullptr) onceLocked_(self, object);
  }

  OnceLocked onceLocked_;
  int64_t startNanos_ = startNanosFor(events::monitorEntered);
};

class Waiting final : public Contender {
 public:
  Waiting(Thread& self, Monitor& monitor, int64_t millis)
      : Contender(self, monitor, monitor.entries()), millis_(millis) {}

 private:
  // An InterruptedException stays pending, and the stub that the thread returns to throws it.
  void finish(Thread& self, Handle object) override {
    if (events::wantsWaitersWoken)
      events::waiterWoken.announce(self, object, !waiter.isNotified && !threads::isInterrupted(self));
    static_cast<void>(locking::endWait(self, object, startNanos_, millis_, waiter.isNotified));
  }

  int64_t millis_;
  int64_t startNanos_ = startNanosFor(events::waitEnded);
};

}  // namespace

void enterOrUnmount(Thread& self, Handle object, OnceLocked onceLocked) {
  if (!mayUnmount(self)) [[likely]] {
    locking::enter(self, object);
  } else if (Monitor* busy = locking::enterUnlessBusy(self, object.get())) {
    auto* entering = new Entering(self, *busy, onceLocked);
    events::monitorContended.announce(self, object);
    return entering->resume(self);
  }
  if (onceLocked != nullptr) onceLocked(self, object);
}

Result<void> waitOrUnmount(Thread& self, Handle object, int64_t millis) {
  if (!mayUnmount(self) || millis < 0 || threads::isInterrupted(self) || !locking::holds(self, object.get())) {
    return locking::wait(self, object, millis);
  }
  FramesToFreeze frames(self);
  if (!prepareToUnmount(self, frames)) return locking::wait(self, object, millis);
  events::waitBegins.announce(self, object, millis);
  // A debugger that has stopped the thread there may have taken locks for it, which need room too.
  if (self.debug.frames != nullptr && !prepareToUnmount(self, frames)) {
    int64_t startNanos = startNanosFor(events::waitEnded);
    return locking::endWait(self, object, startNanos, millis,
                            locking::monitorOf(self, object.get()).wait(self, millis));
  }

  Monitor& monitor = locking::monitorOf(self, object.get());
  auto* waiting = new Waiting(self, monitor, millis);
  Object* thread = self.currentThread;
  thread->at<std::atomic<bool>>(offsets.VirtualThread_notified) = false;
  thread->at<int64_t>(offsets.VirtualThread_timeout) = millis;
  stateOf(thread) = millis == 0 ? State::Waiting : State::TimedWaiting;
  monitor.beginVirtualWait(self, waiting->waiter);
  // A listener, or the search for this monitor, may have taken the thread's other locks off the lock stack.
  locking::gatherOnLockStack(self);
  continuation::freeze(self, frames, waiting);
  return {};
}

Monitor* monitorAwaitedIn(Resumption* resumption) {
  return resumption != nullptr ? &static_cast<Contender*>(resumption)->monitor : nullptr;
}

}  // namespace moka
