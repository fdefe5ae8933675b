#include "runtime/thread/virtual_threads.h"

#include "runtime/base/mutex.h"
#include "runtime/object/roots.h"
#include "runtime/thread/safepoint.h"
#include "runtime/thread/threads.h"

namespace moka::virtual_threads {
namespace {

Mutex listMutex{LockRank::Leaf};
Permit listIsFilled;

Object** listToUnblock() {
  static Object** const kSlot = globalRoots().add(nullptr);
  return kSlot;
}

bool isListEmpty() {
  Object** list = listToUnblock();
  std::lock_guard lock(listMutex);
  return *list == nullptr;
}

}  // namespace

Thread* carrierOf(Object* thread) {
  Object* carrier = heap::load(thread, offsets.VirtualThread_carrierThread);
  return carrier != nullptr ? threads::of(carrier) : nullptr;
}

Object* runningOn(Thread& carrier) {
  bool isMounted = carrier.stack.virtualThreadEntry() != nullptr && carrier.currentThread != carrier.javaThread;
  return isMounted ? carrier.currentThread : nullptr;
}

void noteNotified(Object* thread) {
  thread->at<std::atomic<bool>>(offsets.VirtualThread_notified) = true;
  // In any other state, the JDK is about to look at `notified`, or has already woken the thread.
  State state = stateOf(thread);
  if (state == State::Wait || state == State::TimedWait) stateOf(thread).compare_exchange_strong(state, State::Blocked);
}

void unblock(Object* thread) {
  // If it is on the list already, the JDK has yet to unblock it, and once is enough.
  if (thread->at<std::atomic<bool>>(offsets.VirtualThread_onWaitingList).exchange(true)) return;
  Object** list = listToUnblock();
  {
    std::lock_guard lock(listMutex);
    heap::store(thread, offsets.VirtualThread_next, *list);
    RootSet::store(list, thread);
  }
  listIsFilled.grant();
}

Object* takeThreadsToUnblock(Thread& self) {
  while (isListEmpty()) {
    threads::setStatus(self, ThreadStatus::Parked);
    {
      SafeScope safe(self);
      listIsFilled.await({});
    }
    threads::setStatus(self, ThreadStatus::Runnable);
  }
  Object** list = listToUnblock();
  std::lock_guard lock(listMutex);
  Object* first = *list;
  RootSet::store(list, nullptr);
  return first;
}

}  // namespace moka::virtual_threads
