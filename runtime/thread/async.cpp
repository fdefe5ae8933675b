#include "runtime/thread/async.h"

#include <algorithm>

#include "runtime/object/well_known.h"
#include "runtime/thread/raise.h"
#include "runtime/thread/safepoint.h"
#include "runtime/thread/thread_list.h"
#include "runtime/thread/threads.h"

namespace moka::async {
namespace {

// Whether the thread wants a monitor's lock, as one does that has been notified.
bool mayBeNotified(const Thread* thread) {
  return thread->blocking.awaitedMonitor != nullptr && java_thread::status(thread->javaThread) == ThreadStatus::Blocked;
}

// The threads are stopped, and the end of that stop arms or disarms their polls.
void markSuspended(const std::vector<Thread*>& subjects, bool isSuspended) {
  for (Thread* thread : subjects) {
    // It may have ended before it stopped, and then nothing could resume it.
    if (threads::of(thread->javaThread) != nullptr) thread->requests.isSuspended = isSuspended;
  }
  // A monitor wakes its notified threads one after another, and one of these may have been the next.
  if (isSuspended && std::ranges::any_of(subjects, mayBeNotified)) {
    for (Thread* thread : ThreadList::instance().threads) {
      if (mayBeNotified(thread)) thread->wakeUp.grant();
    }
  }
}

}  // namespace

Result<void> stop(Thread& self, Handle javaThread, Handle exception) {
  if (javaThread == self.threadObject()) return raise(self, exception);
  ThreadListLock lock(self);
  if (Thread* thread = threads::of(javaThread.get())) {
    stop(self, lock, *thread, exception);
  } else if (offsets.Thread_stillborn != 0) {
    javaThread->at<bool>(offsets.Thread_stillborn) = true;
  }
  return {};
}

void stop(Thread& self, const ThreadListLock& lock, Thread& thread, Handle exception) {
  StopThreads stopped(self, lock, {&thread});
  thread.requests.stopException = exception.get();
  thread.javaThread->at<std::atomic<bool>>(offsets.Thread_interrupted).store(true, std::memory_order_release);
  threads::interrupt(thread.javaThread);
}

bool wasStoppedBeforeStart(Object* javaThread) {
  return offsets.Thread_stillborn != 0 && javaThread->at<bool>(offsets.Thread_stillborn);
}

void setSuspended(Thread& self, Handle javaThread, bool isSuspended) {
  {
    ThreadListLock lock(self);
    if (Thread* thread = threads::of(javaThread.get())) setSuspended(self, lock, {thread}, isSuspended);
  }
  pollSafepoint(self);
}

void setSuspended(Thread& self, const ThreadListLock& lock, const std::vector<Thread*>& subjects, bool isSuspended) {
  StopThreads stopped(self, lock, subjects);
  markSuspended(subjects, isSuspended);
}

void setSuspended(const WorldStopped& /*world*/, const std::vector<Thread*>& subjects, bool isSuspended) {
  markSuspended(subjects, isSuspended);
}

void noteFailedAccess(Thread& self) {
  self.requests.hasFailedAccess = true;
  self.stackLimit.store(Thread::kPollArmed);
}

bool hasException(Thread& self) { return self.requests.hasException(); }

Result<void> pollAndThrow(Thread& self) {
  possibleSafepoint();
  if (!self.pollIsArmed()) return {};
  pollSafepoint(self);
  if (self.requests.stopException != nullptr) {
    self.pendingException = std::exchange(self.requests.stopException, nullptr);
    self.debug.isExceptionReported = false;
    return Thrown{};
  }
  if (!self.requests.hasFailedAccess.exchange(false)) return {};
  return raiseMessage(self, Error::Internal, "a fault occurred in an unsafe memory access operation");
}

}  // namespace moka::async
