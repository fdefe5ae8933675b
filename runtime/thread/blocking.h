// The part of a Thread that says what it is blocked on or waiting for.
#pragma once

#include <atomic>
#include <cstdint>

namespace moka {

class Monitor;

// How often a thread has been blocked, or has waited, and for how long while that was being timed.
struct WaitCount {
  int64_t count = 0;
  int64_t nanos = 0;
  int64_t sinceNanos = 0;  // When the present wait began, or zero if no timed one is under way.

  void begin();
  void end();
  int64_t totalNanos() const;

  static inline std::atomic<bool> isTimed = false;  // As ThreadMXBean.isThreadContentionMonitoringEnabled().
};

struct Blocking {
  Monitor* awaitedMonitor = nullptr;  // The monitor that the thread is blocked or waiting on, or null.
  Monitor* ownedMonitors = nullptr;   // A list, which begins with the one that it took last.
  WaitCount blocked;
  WaitCount waited;
};

}  // namespace moka
