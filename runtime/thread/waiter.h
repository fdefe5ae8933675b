// A thread that waits for a monitor's notification or, if it is virtual, for its lock, and the queues of such threads.
#pragma once

#include <atomic>
#include <utility>

namespace moka {

class Thread;
struct Object;

struct Waiter {
  struct Links {
    Waiter* previous = nullptr;
    Waiter* next = nullptr;
  };

  // Exactly one of these two is set. A virtual thread that cannot leave its carrier waits as that Thread.
  Thread* thread = nullptr;
  Object** virtualThread = nullptr;  // A root slot.
  std::atomic<bool> isNotified = false;
  // A virtual thread whose wait has timed out is in two queues at once.
  Links forNotification{};
  Links forLock{};
};

// A queue that is linked through the waiters themselves.
template <Waiter::Links Waiter::*kLinks>
class WaiterQueue {
 public:
  // The waiter must be in this queue, or in none that uses the same links.
  bool contains(const Waiter* waiter) const { return waiter == first_ || (waiter->*kLinks).previous != nullptr; }

  void push(Waiter* waiter) {
    if (contains(waiter)) return;
    (waiter->*kLinks).previous = last_;
    linkAfter(last_) = waiter;
    last_ = waiter;
  }

  Waiter* pop() {
    Waiter* waiter = first_;
    if (waiter != nullptr) remove(waiter);
    return waiter;
  }

  void remove(Waiter* waiter) {
    if (!contains(waiter)) return;
    auto [previous, next] = std::exchange(waiter->*kLinks, {});
    linkAfter(previous) = next;
    linkBefore(next) = previous;
  }

 private:
  Waiter*& linkAfter(Waiter* waiter) { return waiter != nullptr ? (waiter->*kLinks).next : first_; }
  Waiter*& linkBefore(Waiter* waiter) { return waiter != nullptr ? (waiter->*kLinks).previous : last_; }

  Waiter* first_ = nullptr;
  Waiter* last_ = nullptr;
};

}  // namespace moka
