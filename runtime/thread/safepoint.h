// Stopping all threads where their roots are known.
#pragma once

#include "runtime/base/rules.h"
#include "runtime/object/world_stopped.h"
#include "runtime/thread/thread.h"
#include "runtime/thread/thread_list.h"

namespace moka {

// If the thread's poll is armed, waits until the world runs again.
void pollSafepoint(Thread& self);

inline void becomeSafe(Thread& self) { self.state.store(ThreadState::Safe, std::memory_order_release); }

// A thread's change of state must be visible before it looks at its poll. Either it fences, or each stop of the world
// has the kernel fence every thread. The latter suits a program that uses JNI much, but takes milliseconds to set up.
inline std::atomic<bool> stopsFenceAllThreads;
void moveFencesToStops(Thread& self);

inline void becomeRunning(Thread& self) {
  if (stopsFenceAllThreads.load(std::memory_order_relaxed)) {
    self.state.store(ThreadState::Running, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
  } else {
    self.state.store(ThreadState::Running);
  }
  if (self.pollIsArmed()) [[unlikely]]
    pollSafepoint(self);
}

// Around native code and anything that blocks. Objects may move meanwhile.
class SafeScope {
 public:
  explicit SafeScope(Thread& self) : self_(self) {
    possibleSafepoint();
    becomeSafe(self);
  }
  ~SafeScope() { becomeRunning(self_); }
  SafeScope(const SafeScope&) = delete;
  SafeScope& operator=(const SafeScope&) = delete;

 private:
  Thread& self_;
};

// The way in from native code, or from a compiler. A thread that is Running already stays so.
class RunningScope {
 public:
  explicit RunningScope(Thread& self)
      : self_(self), wasSafe_(self.state.load(std::memory_order_relaxed) == ThreadState::Safe) {
    if (wasSafe_) becomeRunning(self);
  }
  ~RunningScope() {
    if (wasSafe_) becomeSafe(self_);
  }
  RunningScope(const RunningScope&) = delete;
  RunningScope& operator=(const RunningScope&) = delete;

 private:
  Thread& self_;
  bool wasSafe_;
};

// While it lives, the calling thread is the only Running one, and no thread starts or ends. The constructor is a
// safepoint, since another thread may stop the world first. It nests.
class StopTheWorld : public WorldStopped {
 public:
  explicit StopTheWorld(Thread& self);
  ~StopTheWorld();
  StopTheWorld(const StopTheWorld&) = delete;
  StopTheWorld& operator=(const StopTheWorld&) = delete;
};

// Stops only the given threads, and so costs nothing for the others. Nulls are ignored. The caller found them under the
// lock that it passes, so none has ended.
class StopThreads {
 public:
  StopThreads(Thread& self, const ThreadListLock& lock, std::vector<Thread*> threads);
  ~StopThreads();
  StopThreads(const StopThreads&) = delete;
  StopThreads& operator=(const StopThreads&) = delete;

 private:
  NoSafepointScope noCollection_;  // A second stop would restart these threads when it ends.
  std::vector<Thread*> threads_;
};

}  // namespace moka
