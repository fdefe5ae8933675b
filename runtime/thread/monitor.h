// A monitor: the inflated form of an object's lock, on which threads can block and wait.
#pragma once

#include "runtime/base/mutex.h"
#include "runtime/thread/thread.h"
#include "runtime/thread/waiter.h"

namespace moka {

class alignas(64) Monitor {
 public:
  // Returns the object's monitor, and makes one if necessary. If the object was fast-locked, the new monitor is
  // unclaimed: it is held, but has no owner until the thread that has the object on its lock stack calls claim(). Never
  // reaches a safepoint.
  static Monitor& inflate(Thread& self, Object* object);
  // Releases every monitor that the thread owns.
  static void releaseAllOf(Thread& self);
  // Turns every monitor that the thread owns into entries of its lock stack, and leaves it unclaimed.
  static void disownAllOf(Thread& self);
  // How often the thread has locked the monitors that it owns, in all.
  static int64_t entriesOf(const Thread& self);
  // Appends their objects. The thread is the caller, or cannot run.
  static void listOwnedBy(const Thread& owner, std::vector<Object*>& objects);

  // The fast paths of locking and unlocking an inflated object, which need no safepoint. Each returns false if it has
  // done nothing, and the caller must then take the slow path.
  static bool tryEnter(Thread* self, Object* object);
  static bool tryExit(Thread& self, Object* object);

  Object* object() const { return *object_; }
  bool isUnclaimed() const { return isUnclaimed_.load(std::memory_order_acquire); }

  // The thread that holds the monitor, for thread dumps and the like. For an unclaimed monitor it is null until
  // noteHolder() has been called, and also while the holder is a virtual thread that is not mounted.
  Thread* holder() const { return isUnclaimed() ? notedHolder_ : owner_.load(std::memory_order_relaxed); }
  void noteHolder(Thread* thread) { notedHolder_ = thread; }

  int64_t entries() const { return entries_; }  // How often its owner has locked it.
  bool isOwnedBy(const Thread& thread) const { return owner_.load(std::memory_order_relaxed) == &thread; }
  // Makes the calling thread the owner of a monitor that it holds, with the given recursion count.
  void claim(Thread& self, int64_t entries);
  void enter(Thread& self);
  // Like enter(), but returns false where that would block.
  bool enterIfSoonFree(Thread& self);

  // Only the owner may call these.
  void reenter() { entries_++; }
  void exit(Thread& self);
  bool wait(Thread& self, int64_t millis);  // Zero is no timeout. True if it was notified.
  void notify(bool all);

  // A virtual thread does not sleep on a monitor. It registers, queues, and leaves its carrier. Once it has been
  // unblocked and mounted again, it tries again: see runtime/exec/virtual_blocking.h.
  void registerVirtual() { virtualUsers_++; }
  // Releases the monitor, which the thread owns, and waits for a notification.
  void beginVirtualWait(Thread& self, Waiter& waiter);
  // Takes the lock if it is free. Otherwise queues the waiter, and a later release unblocks it.
  bool lockOrQueue(Waiter& waiter);
  // Takes the lock as a platform thread would, for a virtual one that cannot leave its carrier.
  void lockPinned(Thread& self, Waiter& waiter);
  // Makes the thread the owner after one of the two above has taken the lock, and ends its registration.
  void claimAsVirtual(Thread& self, Waiter& waiter, int64_t entries);
  // Unblocks the next of them. One that was unblocked and cannot try now passes its turn on with this.
  void unblockOneVirtual();
  Thread* previousOwner() const { return previousOwner_; }

 private:
  friend class MonitorTable;
  static constexpr int32_t kFree = 0, kHeld = 1, kHeldWithSleepers = 2;

  bool trySpin();
  void blockUntilLocked(Thread& self);  // The caller counts as one of the users.
  void release(Thread& self);
  void announceWoken(Thread& self, bool hasTimedOut);
  void unlinkFromOwner(Thread& self);

  // These fill the first cache line. Locking and unlocking write no other, which would have to move between processors
  // too.
  std::atomic<int32_t> lock_{kFree};
  std::atomic<int32_t> users_{0};  // The threads that are blocked on it or waiting, and keep their OS thread.
  std::atomic<Thread*> owner_{nullptr};
  Thread* previousOwner_ = nullptr;
  int64_t entries_ = 0;
  Monitor* nextOwned_ = nullptr;  // In the list of its owner.
  // Only the owner may use this queue, or `waiting_`. Each release wakes only one notified thread, since only one can
  // get the lock.
  WaiterQueue<&Waiter::forNotification> notified_;
  Object** object_ = nullptr;

  std::atomic<int32_t> virtualUsers_{0};  // Like `users_`, for virtual threads that leave their carrier.
  std::atomic<bool> isUnclaimed_{false};
  uint32_t hash_ = 0;
  WaiterQueue<&Waiter::forNotification> waiting_;
  // The virtual threads that want the lock, notified ones too. Each release unblocks one of these as well, because it
  // may find no carrier until the other threads are done.
  WaiterQueue<&Waiter::forLock> blockedVirtual_;
  Mutex blockedVirtualMutex_{LockRank::Leaf};
  Thread* notedHolder_ = nullptr;  // Guarded by the thread list's mutex.
};

}  // namespace moka
