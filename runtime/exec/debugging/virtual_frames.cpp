#include "runtime/exec/debugging/virtual_frames.h"

#include "runtime/code/stack_chunk.h"
#include "runtime/exec/virtual_blocking.h"
#include "runtime/thread/monitor.h"
#include "runtime/thread/virtual_threads.h"

namespace moka::debugging {
namespace {

// The values of VirtualThread.state that tell a status.
enum class State : int32_t {
  New = 0,
  Running = 2,
  Parked = 4,
  Pinned = 5,
  TimedParked = 7,
  TimedPinned = 8,
  Blocking = 12,
  Blocked = 13,
  Waiting = 15,
  Wait = 16,
  TimedWaiting = 17,
  TimedWait = 18,
  Terminated = 99,
};

State stateOf(Object* thread) {
  constexpr int32_t kHeldForStackTrace = 1 << 8;
  return static_cast<State>(static_cast<int32_t>(virtual_threads::stateOf(thread).load()) & ~kHeldForStackTrace);
}

}  // namespace

// The way from a continuation to its thread leads through its task, an inner class that has captured the thread.
Object* mountedOn(const Thread& carrier) {
  const RunningContinuation* entry = carrier.stack.virtualThreadEntry();
  if (entry == nullptr) return nullptr;
  static const int32_t kTask = requiredOffset(classes.Continuation, "target");
  Object* task = heap::load(entry->continuation.get(), kTask);
  static const int32_t kThread = requiredOffset(task->klass(), "val$vthread");
  return heap::load(task, kThread);
}

JavaFrames platformFramesOf(Thread& thread) {
  const RunningContinuation* entry = thread.stack.virtualThreadEntry();
  return JavaFrames(entry != nullptr ? Frame(thread, entry->anchor) : Frame::top(thread));
}

std::vector<Object*> locksOfCarrier(Thread& carrier) {
  return LockStack::objectsOf(carrier.stack.virtualThreadEntry()->carrierLocks);
}

std::vector<Object*> locksOfMounted(Thread& carrier) {
  std::vector<Object*> locks = LockStack::objectsOf(carrier.stack.lockStack.entries());
  Monitor::listOwnedBy(carrier, locks);
  return locks;
}

Thread* stackOf(Object* thread) {
  Thread* carrier = virtual_threads::carrierOf(thread);
  return carrier != nullptr && mountedOn(*carrier) == thread ? carrier : nullptr;
}

Object* continuationOf(Object* thread) { return heap::load(thread, offsets.VirtualThread_cont); }

Object* frozenFramesOf(Object* thread) {
  Object* continuation = continuationOf(thread);  // Null while the thread is being constructed.
  Object* chunk = continuation != nullptr ? heap::load(continuation, offsets.Continuation_tail) : nullptr;
  return chunk != nullptr && stack_chunk::stackBytes(chunk) != 0 ? chunk : nullptr;
}

ThreadStatus statusOfVirtual(Object* thread) {
  switch (stateOf(thread)) {
    case State::New: return ThreadStatus::New;
    case State::Terminated: return ThreadStatus::Terminated;
    case State::Parked:
    case State::Pinned: return ThreadStatus::Parked;
    case State::TimedParked:
    case State::TimedPinned: return ThreadStatus::TimedParked;
    case State::Blocking:
    case State::Blocked: return ThreadStatus::Blocked;
    case State::Waiting:
    case State::Wait: return ThreadStatus::Waiting;
    case State::TimedWaiting:
    case State::TimedWait: return ThreadStatus::TimedWaiting;
    case State::Running:
      if (Thread* carrier = stackOf(thread)) return java_thread::status(carrier->javaThread);
  }
  return ThreadStatus::Runnable;
}

Monitor* monitorAwaitedBy(Object* thread) {
  if (Object* chunk = frozenFramesOf(thread)) return monitorAwaitedIn(stack_chunk::resumptionOf(chunk));
  Thread* carrier = stackOf(thread);
  return carrier != nullptr ? carrier->blocking.awaitedMonitor : nullptr;
}

bool hasVirtualEnded(Object* thread) { return stateOf(thread) == State::Terminated; }

bool isVirtualAlive(Object* thread) {
  State state = stateOf(thread);
  return state != State::New && state != State::Terminated;
}

}  // namespace moka::debugging
