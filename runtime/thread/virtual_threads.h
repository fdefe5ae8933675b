// The VM's side of java.lang.VirtualThread: its states, its carrier, and waking it when a monitor is free.
//
// The JDK schedules virtual threads itself. The VM changes a thread's state only when it unmounts it to wait for a
// monitor, and then leaves the rest to the JDK's code that runs after each yield.
#pragma once

#include "runtime/object/java_thread.h"
#include "runtime/thread/thread.h"

namespace moka::virtual_threads {

// The values of VirtualThread.state that the VM uses. Those from Blocking on exist only if monitors do not pin.
enum class State : int32_t {
  Running = 2,
  Blocking = 12,
  Blocked = 13,
  Waiting = 15,  // On its way to Wait. Likewise TimedWaiting.
  Wait = 16,
  TimedWaiting = 17,
  TimedWait = 18,
};

inline std::atomic<State>& stateOf(Object* thread) {
  return thread->at<std::atomic<State>>(offsets.VirtualThread_state);
}

// The thread on which a virtual thread is mounted, or null. It may have left that thread by the time of the return.
Thread* carrierOf(Object* thread);
// The virtual thread whose frames are on the stack of a stopped thread, or null.
Object* runningOn(Thread& carrier);

// Tells a thread in Object.wait that it was notified. It then counts as blocked until it is passed to unblock().
void noteNotified(Object* thread);

// Has the JDK schedule a thread that is blocked, or is about to be. It reaches no safepoint.
void unblock(Object* thread);
// Waits until unblock() has been called, and returns a list of its threads, linked through their field `next`.
Object* takeThreadsToUnblock(Thread& self);

}  // namespace moka::virtual_threads
