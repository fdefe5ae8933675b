// Suspends and resumes threads.
//
// A carrier and its virtual thread are suspended separately, and the Thread stands still whenever the one that it runs
// is. So a virtual thread goes on while its carrier is suspended, up to its next yield, and a carrier that mounts a
// suspended thread waits there. A table says who is suspended. Agents change it only while the world is stopped.
//
// A release without virtual threads needs no table, and has Thread.suspend, so there the Thread's own flag counts.
#include "runtime/service/jvmti/debugging/suspension.h"

#include <unordered_set>

#include "runtime/object/events.h"
#include "runtime/service/jvmti/debugging/still_threads.h"
#include "runtime/service/jvmti/function_table.h"
#include "runtime/thread/async.h"

namespace moka::jvmti {
namespace {

Mutex mutex{LockRank::Leaf};
// Whether a virtual thread is suspended unless the table lists it. This covers the threads that start later, too.
bool areVirtualThreadsSuspended = false;
// The threads whose state is the opposite of the usual one for their kind.
std::unordered_set<ThreadKey> exceptions;

bool isSuspendedUnlessListed(ThreadKey key) { return isVirtual(key) && areVirtualThreadsSuspended; }

void note(ThreadKey key, bool suspends) {
  std::lock_guard lock(mutex);
  if (suspends != isSuspendedUnlessListed(key)) {
    exceptions.insert(key);
  } else {
    exceptions.erase(key);
  }
}

// A debugger may have changed fields or array elements, which a compiled loop has loaded once and for all. Only the top
// frame can be in such a loop, since compiled code loads again after a call.
void forgetLoadedValues(Thread& suspended) {
  if (!wasEverAcquired(Capability::AccessLocalVariables)) return;
  Frame top = Frame::top(suspended);
  if (!top.atEnd() && top.kind() == Frame::Kind::Compiled) top.deoptimizeOnReturn();
}

// Makes each Thread stand still or run, as the table says.
void applyTable(const WorldStopped& world) {
  std::vector<Thread*> stopping;
  std::vector<Thread*> resuming;
  for (Thread* thread : ThreadList::instance().liveJavaThreads()) {
    bool mustStop = isSuspended(runningKey(*thread));
    if (mustStop != thread->requests.isSuspended) (mustStop ? stopping : resuming).push_back(thread);
  }
  for (Thread* thread : resuming) forgetLoadedValues(*thread);
  async::setSuspended(world, resuming, false);
  async::setSuspended(world, stopping, true);
}

// Suspends or resumes all the threads in one stop, and gives an error code for each.
void setSuspended(Thread& self, std::span<const jthread> javaThreads, jvmtiError* results, bool suspends) {
  {
    HandleScope scope(self);
    ThreadListLock lock(self);
    std::optional<StopTheWorld> world;
    if (jdk.hasVirtualThreads) world.emplace(self);
    std::vector<Thread*> subjects;
    std::unordered_set<ThreadKey> seen;
    for (jthread javaThread : javaThreads) {
      if (javaThread == nullptr) {
        *results++ = JVMTI_ERROR_INVALID_THREAD;
        continue;
      }
      Outcome<> outcome =
          withThreadKey(self, jni::handleOf(javaThread), [&](ThreadKey key, Thread* thread) -> Outcome<> {
            if (isSuspended(key) == suspends || !seen.insert(key).second)
              return suspends ? JVMTI_ERROR_THREAD_SUSPENDED : JVMTI_ERROR_THREAD_NOT_SUSPENDED;
            subjects.push_back(thread);
            return {};
          });
      *results++ = outcome ? JVMTI_ERROR_NONE : outcome.error();
    }
    if (world) {
      for (ThreadKey key : seen) note(key, suspends);
      applyTable(*world);
    } else {
      for (Thread* thread : subjects) {
        if (!suspends) forgetLoadedValues(*thread);
      }
      async::setSuspended(self, lock, subjects, suspends);
    }
  }
  pollSafepoint(self);
}

template <bool kSuspends>
Outcome<> setOneSuspended(Call call, jthread javaThread) {
  HandleScope scope(call.self);
  if (kSuspends && javaThread == nullptr) javaThread = reinterpret_cast<jthread>(currentThreadOf(call.self).slot());
  jvmtiError result = JVMTI_ERROR_NONE;
  setSuspended(call.self, {&javaThread, 1}, &result, kSuspends);
  return result == JVMTI_ERROR_NONE ? Outcome<>() : result;
}

template <bool kSuspends>
Outcome<> setEachSuspended(Call call, jint count, const jthread& first, jvmtiError& firstResult) {
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  setSuspended(call.self, {&first, static_cast<size_t>(count)}, &firstResult, kSuspends);
  return {};
}

// The threads in the list keep their state.
template <bool kSuspends>
Outcome<> setAllVirtualSuspended(Call call, jint count, const jthread* list) {
  if (!call.env.has(Capability::VirtualThreads)) return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  if (count > 0 && list == nullptr) return JVMTI_ERROR_NULL_POINTER;
  {
    HandleScope scope(call.self);
    StopTheWorld world(call.self);
    std::vector<std::pair<ThreadKey, bool>> kept;
    for (jthread reference : std::span(list, count)) {
      Handle javaThread = jni::handleOf(reference);
      if (!isVirtualThread(javaThread)) return JVMTI_ERROR_INVALID_THREAD;
      ThreadKey key = virtualKey(javaThread.get());
      kept.emplace_back(key, isSuspended(key));
    }
    {
      std::lock_guard lock(mutex);
      areVirtualThreadsSuspended = kSuspends;
      std::erase_if(exceptions, [](ThreadKey key) { return isVirtual(key); });
    }
    for (auto [key, wasSuspended] : kept) note(key, wasSuspended);
    applyTable(world);
  }
  pollSafepoint(call.self);
  return {};
}

const Subscription kFunctions(tableIsBeingFilled, [](FunctionTable& table) {
  using enum Capability;
  table.offer(Suspend);
  table.offers.toOneAgent |= bitOf(Suspend);
  fill<setOneSuspended<true>, kLive, Suspend>(table.SuspendThread);
  fill<setOneSuspended<false>, kLive, Suspend>(table.ResumeThread);
  fill<setEachSuspended<true>, kLive, Suspend>(table.SuspendThreadList);
  fill<setEachSuspended<false>, kLive, Suspend>(table.ResumeThreadList);
  if (!jdk.hasVirtualThreads) return;
  fill<setAllVirtualSuspended<true>, kLive, Suspend>(newerEntry<jint, const jthread*>(table.reserved118));
  fill<setAllVirtualSuspended<false>, kLive, Suspend>(newerEntry<jint, const jthread*>(table.reserved119));
  events::threadEnded.listen([](Thread& thread) { forgetSuspension(platformKey(thread)); });
});

}  // namespace

bool isSuspended(ThreadKey key) {
  if (!jdk.hasVirtualThreads) return reinterpret_cast<Thread*>(key)->requests.isSuspended;
  std::lock_guard lock(mutex);
  return exceptions.contains(key) != isSuspendedUnlessListed(key);
}

void followSuspension(Thread& self) {
  if (!wasEverAcquired(Capability::Suspend) || !isSuspended(runningKey(self))) return;
  self.requests.isSuspended = true;
  self.stackLimit.store(Thread::kPollArmed);
}

void forgetSuspension(ThreadKey key) {
  if (!wasEverAcquired(Capability::Suspend)) return;
  std::lock_guard lock(mutex);
  exceptions.erase(key);
}

}  // namespace moka::jvmti
