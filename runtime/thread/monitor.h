// A monitor: the inflated form of an object's lock, on which threads can block and wait.
#pragma once

#include "runtime/thread/thread.h"

namespace moka {

class Monitor {
 public:
  // Returns the object's monitor, and makes one if necessary. If the object was fast-locked, the new monitor is
  // unclaimed: it is held, but has no owner until the thread that has the object on its lock stack calls claim(). Never
  // reaches a safepoint.
  static Monitor& inflate(Thread& self, Object* object);
  // Releases every monitor that the thread owns.
  static void releaseAllOf(Thread& self);

  // The fast paths of locking and unlocking an inflated object, which need no safepoint. Each returns false if it has
  // done nothing, and the caller must then take the slow path.
  static bool tryEnter(Thread* self, Object* object);
  static bool tryExit(Thread& self, Object* object);

  Object* object() const { return *object_; }
  bool isUnclaimed() const { return isUnclaimed_.load(std::memory_order_acquire); }

  // The thread that holds the monitor, for thread dumps and the like. For an unclaimed monitor it is null until
  // noteHolder() has been called.
  Thread* holder() const { return isUnclaimed() ? notedHolder_ : owner_.load(std::memory_order_relaxed); }
  void noteHolder(Thread& thread) { notedHolder_ = &thread; }

  int64_t entries() const { return entries_; }  // How often its owner has locked it.
  bool isOwnedBy(const Thread& thread) const { return owner_.load(std::memory_order_relaxed) == &thread; }
  // Makes the calling thread the owner of a monitor that it holds, with the given recursion count.
  void claim(Thread& self, int64_t entries);
  void enter(Thread& self);

  // Only the owner may call these.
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
    void remove(Thread* waiter);  // The waiter must be in this queue, or in none.

   private:
    Thread* first_ = nullptr;
    Thread* last_ = nullptr;
  };

  bool trySpin();
  void blockUntilLocked(Thread& self);  // The caller counts as one of the users.
  void release(Thread& self);
  void announceWoken(Thread& self, bool hasTimedOut);

  std::atomic<int32_t> lock_{kFree};
  std::atomic<int32_t> users_{0};  // Threads that are blocked on it or waiting.
  std::atomic<Thread*> owner_{nullptr};
  std::atomic<bool> isUnclaimed_{false};
  uint32_t hash_ = 0;
  Thread* previousOwner_ = nullptr;
  Object** object_ = nullptr;
  int64_t entries_ = 0;
  WaiterQueue waiting_;
  WaiterQueue notified_;           // Notified threads. Each release wakes only one, since only one can get the lock.
  Thread* notedHolder_ = nullptr;  // Guarded by the thread list's mutex.
};

}  // namespace moka
