// What agents can ask about Java's locks, and the events of those.
#include <algorithm>
#include <unordered_set>

#include "runtime/object/java_thread.h"
#include "runtime/service/jvmti/debugging/still_threads.h"
#include "runtime/service/jvmti/events.h"
#include "runtime/thread/blocking_events.h"
#include "runtime/thread/locking.h"
#include "runtime/thread/monitor_table.h"

namespace moka::jvmti {
namespace {

// Lists each lock that a thread holds once, with the depth of the youngest frame that took it, or -1 if JNI did.
Outcome<std::vector<jvmtiMonitorStackDepthInfo>> findOwned(Thread& self, Handle javaThread) {
  StopTheWorld world(self);
  std::vector<jvmtiMonitorStackDepthInfo> owned;
  MOKA_TRY(changeThread(self, javaThread, [&](const Subject& subject) -> Outcome<> {
    if (subject.thread == nullptr) return {};
    if (!debugging::takeElidedLocks(self, subject.frames)) return JVMTI_ERROR_OUT_OF_MEMORY;
    std::vector<Object*> held = subject.isCarrying() ? debugging::locksOfCarrier(*subject.thread)
                                                     : locking::heldByEachThread(world)[subject.thread];
    std::unordered_set<Object*> unlisted(held.begin(), held.end());
    auto list = [&](const std::vector<Object*>& objects, jint depth) {
      for (Object* object : objects) {
        if (unlisted.erase(object) != 0) owned.push_back({localReference(self, object), depth});
      }
    };
    jint depth = 0;
    for (JavaFrames frames = subject.frames; !frames.atEnd(); frames.next()) list(debugging::locksOf(frames), depth++);
    list(held, -1);
    return {};
  }));
  return owned;
}

Outcome<> getOwnedWithDepths(Call call, Handle javaThread, jint& count, jvmtiMonitorStackDepthInfo*& list) {
  return giveList(MOKA_TRY(findOwned(call.self, javaThread)), count, list);
}

Outcome<> getOwned(Call call, Handle javaThread, jint& count, jobject*& list) {
  std::vector<jobject> objects;
  for (jvmtiMonitorStackDepthInfo owned : MOKA_TRY(findOwned(call.self, javaThread))) objects.push_back(owned.monitor);
  return giveList(objects, count, list);
}

Outcome<> getContended(Call call, Handle javaThread, jobject& result) {
  return readThread(call.self, javaThread, [&](const Subject& subject) -> Outcome<> {
    Monitor* monitor = subject.isVirtual()    ? debugging::monitorAwaitedBy(subject.javaThread.get())
                       : subject.isCarrying() ? nullptr
                                              : subject.thread->blocking.awaitedMonitor;
    bool isUnnotified = (stateOf(call.self, subject) & JVMTI_THREAD_STATE_IN_OBJECT_WAIT) != 0;
    if (isUnnotified && !kCountsUnnotifiedAsWaiters.includeThisOne()) monitor = nullptr;
    result = monitor != nullptr ? localReference(call.self, monitor->object()) : nullptr;
    return {};
  });
}

// How often the platform thread has locked the object. `monitor` is null unless the lock is inflated.
jint entriesOf(Thread& thread, Object* object, const Monitor* monitor) {
  if (const RunningContinuation* entry = thread.stack.virtualThreadEntry())
    return static_cast<jint>(std::ranges::count(entry->carrierLocks, object, LockStack::objectOf));
  if (monitor != nullptr && monitor->isOwnedBy(thread)) return static_cast<jint>(monitor->entries());
  return static_cast<jint>(std::ranges::count(thread.stack.lockStack.entries(), object, LockStack::objectOf));
}

// The specification leaves virtual threads out.
Outcome<> getUsage(Call call, Existing object, jvmtiMonitorUsage& usage) {
  StopTheWorld world(call.self);
  bool isInflated = (object->mark & mark::kLockMask) == mark::kInflated;
  Monitor* monitor = isInflated ? &MonitorTable::find(object.get()) : nullptr;
  usage = {};
  std::vector<jthread> waiters;
  std::vector<jthread> unnotified;
  for (Thread* thread : ThreadList::instance().liveJavaThreads()) {
    if (jint entries = entriesOf(*thread, object.get(), monitor)) {
      usage.owner = localReference(call.self, thread->javaThread);
      usage.entry_count = entries;
    }
    if (monitor == nullptr || thread->blocking.awaitedMonitor != monitor || debugging::mountedOn(*thread) != nullptr)
      continue;
    bool waits = (static_cast<jint>(java_thread::status(thread->javaThread)) & JVMTI_THREAD_STATE_IN_OBJECT_WAIT) != 0;
    if (!waits || kCountsUnnotifiedAsWaiters.includeThisOne())
      waiters.push_back(localReference(call.self, thread->javaThread));
    if (waits) unnotified.push_back(localReference(call.self, thread->javaThread));
  }
  AgentMemory memory;
  usage.waiter_count = static_cast<jint>(waiters.size());
  usage.waiters = memory.copy<jthread>(waiters);
  usage.notify_waiter_count = static_cast<jint>(unnotified.size());
  usage.notify_waiters = memory.copy<jthread>(unnotified);
  return memory.handOver();
}

template <typename Callback, jvmtiEvent kEvent, typename... Details>
void postAboutLock(Thread& self, Handle object, Details... details) {
  post<Callback>(self, kEvent, jni::envOf(self), currentThreadOf(self), object, details...);
}

void followWantedEvents(Thread* /*thread*/) {
  static Mutex mutex{LockRank::Leaf};
  std::lock_guard lock(mutex);
  events::wantsWaitersWoken = isWanted(JVMTI_EVENT_MONITOR_WAITED);
}

const Subscription kFunctions(tableIsBeingFilled, [](FunctionTable& table) {
  using enum Capability;
  table.offer(GetOwnedMonitorInfo, GetOwnedMonitorStackDepthInfo, GetCurrentContendedMonitor, GetMonitorInfo,
              MonitorEvents);
  fill<getOwned, kLive, GetOwnedMonitorInfo>(table.GetOwnedMonitorInfo);
  fill<getOwnedWithDepths, kLive, GetOwnedMonitorStackDepthInfo>(table.GetOwnedMonitorStackDepthInfo);
  fill<getContended, kLive, GetCurrentContendedMonitor>(table.GetCurrentContendedMonitor);
  fill<getUsage, kLive, GetMonitorInfo>(table.GetObjectMonitorUsage);
  events::monitorContended.listen(postAboutLock<jvmtiEventMonitorContendedEnter, JVMTI_EVENT_MONITOR_CONTENDED_ENTER>);
  events::monitorEntered.listen([](Thread& self, const ContendedEnter& enter) {
    postAboutLock<jvmtiEventMonitorContendedEntered, JVMTI_EVENT_MONITOR_CONTENDED_ENTERED>(self, enter.object);
  });
  events::waitBegins.listen(postAboutLock<jvmtiEventMonitorWait, JVMTI_EVENT_MONITOR_WAIT, int64_t>);
  events::waiterWoken.listen(postAboutLock<jvmtiEventMonitorWaited, JVMTI_EVENT_MONITOR_WAITED, bool>);
  wantedEventsChanged.listen(followWantedEvents);
});

}  // namespace
}  // namespace moka::jvmti
