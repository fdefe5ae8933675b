// The events of a thread that blocks, for debuggers and profilers. Each is announced on that thread while it is
// Running, and a listener may reach a safepoint.
#pragma once

#include "runtime/base/event.h"
#include "runtime/base/log.h"
#include "runtime/thread/thread.h"

namespace moka {

// In each of these, `startNanos` is as log::uptimeNanos(), or 0 if nobody listened when the blocking began.
struct ContendedEnter {
  Handle object;
  int64_t startNanos;
  Thread* previousOwner;  // It may have ended.
};

struct FinishedWait {
  Handle object;
  int64_t startNanos;
  int64_t timeoutMillis;  // 0 for none.
  bool hasTimedOut;
};

struct FinishedPark {
  int64_t startNanos;
  bool isAbsolute;  // This and `time` are the arguments of Unsafe.park.
  int64_t time;
};

struct FinishedSleep {
  int64_t startNanos;
  int64_t millis;
};

// The `startNanos` for an event. A program that nobody watches does not read the clock.
template <typename... Arguments>
int64_t startNanosFor(const Event<Arguments...>& event) {
  return event.hasListeners() ? log::uptimeNanos() : 0;
}

namespace events {

// The thread is about to block on the object's lock, and then has got it. Taking a lock back after a wait is not
// announced.
inline constinit Event<Thread&, Handle> monitorContended;
inline constinit Event<Thread&, const ContendedEnter&> monitorEntered;

// Object.wait begins, with its timeout in milliseconds, and ends. The thread holds the lock both times.
inline constinit Event<Thread&, Handle, int64_t> waitBegins;
inline constinit Event<Thread&, const FinishedWait&> waitEnded;

// This comes between those two, without the lock, and says whether the wait has timed out. It costs a second locking,
// so it comes only while the flag is set.
inline constinit Event<Thread&, Handle, bool> waiterWoken;
inline std::atomic<bool> wantsWaitersWoken = false;

inline constinit Event<Thread&, const FinishedPark&> parkEnded;
inline constinit Event<Thread&, const FinishedSleep&> sleepEnded;

}  // namespace events
}  // namespace moka
