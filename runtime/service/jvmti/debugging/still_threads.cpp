#include "runtime/service/jvmti/debugging/still_threads.h"

#include "runtime/code/stack_chunk.h"
#include "runtime/exec/continuation.h"
#include "runtime/service/jvmti/debugging/suspension.h"
#include "runtime/thread/virtual_threads.h"

namespace moka::jvmti {
namespace {

// Stops the world, unless the virtual thread is on a carrier that stays still. The list of threads is locked.
void holdVirtual(Thread& self, Handle javaThread, std::optional<StopTheWorld>& world) {
  Thread* carrier = virtual_threads::carrierOf(javaThread.get());
  if (carrier == nullptr || !isStill(self, *carrier) || debugging::mountedOn(*carrier) != javaThread.get())
    world.emplace(self);
}

Subject mountedSubject(Handle javaThread, Thread& carrier) {
  return {javaThread, &carrier, JavaFrames::ofCurrentThread(carrier)};
}

// A concurrent collector may read a still thread's roots at any time, and counts on their staying as they are. A stop
// ends its watch.
bool collectorWatchesThreads() { return collectorHooks != nullptr; }

Outcome<> changeVirtual(Thread& self, Handle javaThread, const SubjectFunction& change) {
  std::optional<StopTheWorld> world;
  holdVirtual(self, javaThread, world);
  if (!world && collectorWatchesThreads()) world.emplace(self);
  if (!debugging::isVirtualAlive(javaThread.get())) return JVMTI_ERROR_THREAD_NOT_ALIVE;
  if (Thread* carrier = debugging::stackOf(javaThread.get())) return change(mountedSubject(javaThread, *carrier));
  if (debugging::frozenFramesOf(javaThread.get()) == nullptr)
    return change({javaThread, nullptr, JavaFrames(Frame(nullptr, nullptr))});
  Outcome<> outcome = JVMTI_ERROR_OUT_OF_MEMORY;
  continuation::borrowFrames(self, *world, javaThread, [&] {
    Subject subject = mountedSubject(javaThread, self);
    subject.isBorrowed = true;
    outcome = change(subject);
  });
  return outcome;
}

Outcome<> changePlatform(Thread& self, Thread& thread, const SubjectFunction& change) {
  std::optional<StopTheWorld> world;
  if (!isStill(self, thread) || (&thread != &self && collectorWatchesThreads())) world.emplace(self);
  return change(platformSubject(thread));
}

}  // namespace

Subject platformSubject(Thread& thread) {
  return {thread.threadObject(), &thread, debugging::platformFramesOf(thread)};
}

Outcome<> readStillVirtual(Handle javaThread, const SubjectFunction& read) {
  if (!debugging::isVirtualAlive(javaThread.get())) return JVMTI_ERROR_THREAD_NOT_ALIVE;
  if (Thread* carrier = debugging::stackOf(javaThread.get())) return read(mountedSubject(javaThread, *carrier));
  FrozenFrames frozen(debugging::frozenFramesOf(javaThread.get()));
  return read({javaThread, nullptr, JavaFrames(frozen.top())});
}

Outcome<> readThread(Thread& self, Handle argument, const SubjectFunction& read) {
  Handle javaThread = orCurrent(self, argument);
  if (isVirtualThread(javaThread)) {
    if (debugging::mountedOn(self) == javaThread.get()) return read(mountedSubject(javaThread, self));
    ThreadListLock lock(self);
    std::optional<StopTheWorld> world;
    holdVirtual(self, javaThread, world);
    return readStillVirtual(javaThread, read);
  }
  return withLiveThread(self, javaThread, [&](Thread& thread) -> Outcome<> {
    if (isStill(self, thread)) return read(platformSubject(thread));
    ThreadListLock lock(self);
    StopThreads stopped(self, lock, {&thread});
    return read(platformSubject(thread));
  });
}

Outcome<> changeThread(Thread& self, Handle argument, const SubjectFunction& change) {
  Handle javaThread = orCurrent(self, argument);
  ThreadListLock lock(self);
  if (isVirtualThread(javaThread)) return changeVirtual(self, javaThread, change);
  return changePlatform(self, *MOKA_TRY(liveThread(self, lock, javaThread)), change);
}

Outcome<> changeSuspendedThread(Thread& self, Handle argument, const SubjectFunction& change) {
  ThreadListLock lock(self);
  MOKA_TRY(withThreadKey(self, argument, [&](ThreadKey key, Thread* thread) -> Outcome<> {
    return thread == &self || isSuspended(key) ? Outcome<>() : JVMTI_ERROR_THREAD_NOT_SUSPENDED;
  }));
  return changeThread(self, argument, change);
}

// The JDK's threadStatus uses the same bits as JVMTI.
jint stateOf(Thread& self, const Subject& subject) {
  constexpr jint kCarrying =
      JVMTI_THREAD_STATE_ALIVE | JVMTI_THREAD_STATE_WAITING | JVMTI_THREAD_STATE_WAITING_INDEFINITELY;
  Object* javaThread = subject.javaThread.get();
  ThreadStatus status = subject.isVirtual() ? debugging::statusOfVirtual(javaThread) : java_thread::status(javaThread);
  auto state = static_cast<jint>(status);
  if (status == ThreadStatus::Terminated) return state;
  if (subject.isCarrying()) {
    state = kCarrying;
  } else if (subject.thread != nullptr && subject.thread != &self && status == ThreadStatus::Runnable &&
             (subject.frames.atEnd() || subject.frames.method()->isNative())) {
    state |= JVMTI_THREAD_STATE_IN_NATIVE;
  }
  if (isSuspended(subject.key())) state |= JVMTI_THREAD_STATE_SUSPENDED;
  // A carrier's flag mirrors that of its virtual thread.
  if (!subject.isCarrying() && javaThread->at<std::atomic<bool>>(offsets.Thread_interrupted))
    state |= JVMTI_THREAD_STATE_INTERRUPTED;
  return state;
}

}  // namespace moka::jvmti
