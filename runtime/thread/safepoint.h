// Safepoints: stopping threads at places where all their references are known, and the changes between the Running and
// Safe states.
#pragma once

#include "runtime/base/rules.h"
#include "runtime/object/world_stopped.h"
#include "runtime/thread/thread.h"
#include "runtime/thread/thread_list.h"

namespace moka {

// If another thread has asked this one to stop or suspend, waits until it may run again. It does not wait inside a JNI
// critical region, unless the collector pins the region's array.
void pollSafepoint(Thread& self);

inline void becomeSafe(Thread& self) { self.state.store(ThreadState::Safe, std::memory_order_release); }

// A thread that becomes Running must make that visible before it reads its poll, or a stop could miss it. Normally it
// uses a full fence. Once this flag is set it omits the fence, and instead each stop has the kernel fence all threads.
// That is faster for a program that makes many JNI calls, but takes milliseconds to set up.
inline std::atomic<bool> stopsFenceAllThreads;
// Sets stopsFenceAllThreads, if the kernel supports membarrier. Only the first call does anything.
void moveFencesToStops(Thread& self);

inline void becomeRunning(Thread& self) {
  if (stopsFenceAllThreads.load(std::memory_order_acquire)) {
    self.state.store(ThreadState::Running, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    // A stopping thread that sees a later change to jni.criticalRegions must see this state too.
    std::atomic_thread_fence(std::memory_order_release);
  } else {
    self.state.store(ThreadState::Running);
  }
  if (self.pollIsArmed()) [[unlikely]]
    pollSafepoint(self);
}

// Makes the thread Safe for as long as it lives. Use it around native code and anything that blocks. Objects may move
// meanwhile.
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

// Makes the thread Running for as long as it lives, so that native code or a compiler can touch objects. It does
// nothing if the thread is Running already.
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
  // Only a concurrent collector's pause leaves watched threads as they are. Any other stop may change their roots.
  enum class Watches : uint8_t { End, Stay };

  explicit StopTheWorld(Thread& self, Watches watches = Watches::End);
  ~StopTheWorld();
  StopTheWorld(const StopTheWorld&) = delete;
  StopTheWorld& operator=(const StopTheWorld&) = delete;

  static bool isNested();
};

// Stops only the given threads for as long as it lives, and lets the others run. Null entries are ignored. The caller
// must have found the threads under the lock that it passes, so that none has ended.
class StopThreads {
 public:
  StopThreads(Thread& self, const ThreadListLock& lock, std::vector<Thread*> threads);
  ~StopThreads();
  StopThreads(const StopThreads&) = delete;
  StopThreads& operator=(const StopThreads&) = delete;

 private:
  // No other stop may nest inside this one, since its end would restart these threads.
  NoSafepointScope noCollection_;
  std::vector<Thread*> threads_;
};

}  // namespace moka
