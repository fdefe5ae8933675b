// Sleeping, parking and interrupts.
#include "runtime/base/log.h"
#include "runtime/object/well_known.h"
#include "runtime/thread/async.h"
#include "runtime/thread/blocking_events.h"
#include "runtime/thread/raise.h"
#include "runtime/thread/reference_turn.h"
#include "runtime/thread/safepoint.h"
#include "runtime/thread/thread_list.h"
#include "runtime/thread/threads.h"

namespace moka {
namespace {

std::atomic<bool>& interruptFlag(Thread& self) {
  return self.javaThread->at<std::atomic<bool>>(offsets.Thread_interrupted);
}

// Clears the thread's interrupt flag, and returns whether it was set. Thread.stop also sets the flag, and in that case
// this throws the stop's exception instead.
Result<bool> takeInterrupt(Thread& self) {
  if (!threads::isInterrupted(self) || !interruptFlag(self).exchange(false)) return false;
  MOKA_TRY(async::pollAndThrow(self));
  return true;
}

}  // namespace

void WaitCount::begin() {
  count++;
  if (isTimed.load(std::memory_order_relaxed)) sinceNanos = log::uptimeNanos();
}

void WaitCount::end() {
  nanos = totalNanos();
  sinceNanos = 0;
}

int64_t WaitCount::totalNanos() const { return sinceNanos == 0 ? nanos : nanos + log::uptimeNanos() - sinceNanos; }

bool threads::isInterrupted(Thread& self) { return self.javaThread != nullptr && interruptFlag(self).load(); }

void threads::interrupt(Object* javaThread) {
  Thread* thread = of(javaThread);
  if (thread == nullptr) return;
  thread->wakeUp.grant();
  thread->parkPermit.grant();
}

Result<void> threads::checkInterrupt(Thread& self) {
  if (MOKA_TRY(takeInterrupt(self))) return raise(self, Error::Interrupted);
  return {};
}

Result<void> threads::sleep(Thread& self, int64_t nanos) {
  Deadline deadline = Deadline::afterNanos(nanos);
  int64_t startNanos = startNanosFor(events::sleepEnded);
  setStatus(self, ThreadStatus::Sleeping);
  reference_turn::end(self);
  while (!isInterrupted(self) && !deadline.hasPassed()) {
    SafeScope safe(self);
    self.wakeUp.await(deadline);
  }
  setStatus(self, ThreadStatus::Runnable);
  events::sleepEnded.announce(self, {startNanos, nanos / 1'000'000});
  if (MOKA_TRY(takeInterrupt(self))) return raiseMessage(self, Error::Interrupted, "sleep interrupted");
  return {};
}

void threads::park(Thread& self, bool isAbsolute, int64_t time) {
  Permit& permit = self.parkPermit;
  if (permit.tryTake() || isInterrupted(self) || time < 0 || (isAbsolute && time == 0)) return;
  int64_t startNanos = startNanosFor(events::parkEnded);
  setStatus(self, time == 0 ? ThreadStatus::Parked : ThreadStatus::TimedParked);
  reference_turn::end(self);
  {
    SafeScope safe(self);
    permit.await(time == 0 ? Deadline{} : isAbsolute ? Deadline::atEpochMillis(time) : Deadline::afterNanos(time));
  }
  reference_turn::take(self);
  setStatus(self, ThreadStatus::Runnable);
  events::parkEnded.announce(self, {startNanos, isAbsolute, time});
}

void threads::unpark(Object* javaThread) {
  Thread* thread = of(javaThread);
  if (thread == nullptr) return;
  reference_turn::offer(*thread);
  thread->parkPermit.grant();
}

}  // namespace moka
