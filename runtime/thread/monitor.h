// The lock of an inflated object.
#pragma once

#include "runtime/thread/thread.h"

namespace moka {

class Monitor {
 public:
  // The object's monitor, which is made if need be. If the object was fast-locked, the monitor is unclaimed: held by
  // nobody in particular until the thread that lists the object on its lock stack calls claim(). Never safepoints.
  static Monitor& inflate(Thread& self, Object* object);
  static void releaseAllOf(Thread& self);

  // The common cases of an inflated object, which need no safepoint. Each returns false if it has done nothing.
  static bool tryEnter(Thread* self, Object* object);
  static bool tryExit(Thread& self, Object* object);

  Object* object() const { return *object_; }
  bool isUnclaimed() const { return isUnclaimed_.load(std::memory_order_acquire); }

  // For reports. The holder of an unclaimed monitor is null until noteHolder() has named it.
  Thread* holder() const { return isUnclaimed() ? notedHolder_ : owner_.load(std::memory_order_relaxed); }
  void noteHolder(Thread& thread) { notedHolder_ = &thread; }

  bool isOwnedBy(const Thread& thread) const { return owner_.load(std::memory_order_relaxed) == &thread; }
  void claim(Thread& self, int64_t entries);
  void enter(Thread& self);

  // These are for the owner.
  void reenter() { entries_++; }
  void exit(Thread& self);
  bool wait(Thread& self, int64_t millis);  // Zero is no timeout. True if it was notified.
  void notify(bool all);

 private:
  friend class MonitorTable;
  static constexpr int32_t kFree = 0, kHeld = 1, kHeldWithSleepers = 2;

  class WaiterQueue {
   public:
    void push(Thread* waiter);
    Thread* pop();
    void remove(Thread* waiter);  // It is in this queue or in none.

   private:
    Thread* first_ = nullptr;
    Thread* last_ = nullptr;
  };

  bool trySpin();
  void acquire(Thread& self);
  void release(Thread& self);

  std::atomic<int32_t> lock_{kFree};
  std::atomic<int32_t> users_{0};  // Threads that are blocked on it or waiting.
  std::atomic<Thread*> owner_{nullptr};
  std::atomic<bool> isUnclaimed_{false};
  uint32_t hash_ = 0;
  Object** object_ = nullptr;
  int64_t entries_ = 0;
  WaiterQueue waiting_;
  WaiterQueue notified_;           // Each release wakes one, since only one could get the lock.
  Thread* notedHolder_ = nullptr;  // Guarded by the thread list's mutex.
};

}  // namespace moka
