// What agents can ask about threads, and do to them.
#include "runtime/thread/threads.h"

#include <unordered_set>

#include "runtime/exec/thread_life.h"
#include "runtime/heap/strings.h"
#include "runtime/object/heap.h"
#include "runtime/object/java_thread.h"
#include "runtime/service/jvmti/debugging/still_threads.h"
#include "runtime/service/jvmti/events.h"
#include "runtime/service/management/management.h"
#include "runtime/thread/async.h"

namespace moka::jvmti {
namespace {

// The java.lang.Thread that an argument means, which need not be alive.
Outcome<Handle> threadObjectOf(Thread& self, Handle argument) {
  Handle javaThread = argument.slot() != nullptr ? argument : self.threadObject();
  if (!isThread(javaThread)) return JVMTI_ERROR_INVALID_THREAD;
  return javaThread;
}

Outcome<> getCurrent(Call call, jthread& result) {
  result = localReference(call.self, call.self.threadObject());
  return {};
}

Outcome<> getAll(Call call, jint& count, jthread*& list) {
  ThreadListLock lock(call.self);
  std::vector<jthread> all;
  for (Thread* thread : ThreadList::instance().liveJavaThreads())
    all.push_back(localReference(call.self, thread->javaThread));
  return giveList(all, count, list);
}

Outcome<> getState(Call call, Handle argument, jint& state) {
  Handle javaThread = MOKA_TRY(threadObjectOf(call.self, argument));
  Outcome<> ofLiveThread = readThread(call.self, javaThread, [&](Thread& thread) -> Outcome<> {
    state = stateOf(call.self, thread);
    return {};
  });
  if (ofLiveThread) return {};
  bool isNew = java_thread::status(javaThread.get()) == ThreadStatus::New;
  state = isNew ? 0 : JVMTI_THREAD_STATE_TERMINATED;
  return {};
}

Outcome<> getInfo(Call call, Handle argument, jvmtiThreadInfo& info) {
  static const int32_t kLoader = requiredOffset(classes.Thread, "contextClassLoader");
  Handle javaThread = MOKA_TRY(threadObjectOf(call.self, argument));
  Object* name = heap::load(javaThread.get(), offsets.Thread_name);
  MOKA_TRY(giveText(name != nullptr ? toUtf8(name) : "", info.name));
  info.priority = java_thread::priority(javaThread.get());
  info.is_daemon = java_thread::isDaemon(javaThread.get());
  info.thread_group = localReference(call.self, java_thread::group(javaThread.get()));
  info.context_class_loader = localReference(call.self, heap::load(javaThread.get(), kLoader));
  return {};
}

Outcome<> getCpuTime(Call call, Handle javaThread, jlong& nanos) {
  return withLiveThread(call.self, javaThread, [&](Thread& thread) -> Outcome<> {
    nanos = library::management::cpuNanos(thread, true);
    return {};
  });
}

// A debugger may have changed fields or array elements, which a compiled loop has loaded once and for all. Only the top
// frame can be in such a loop, since compiled code loads again after a call.
void forgetLoadedValues(Thread& suspended) {
  Frame top = Frame::top(suspended);
  if (!top.atEnd() && top.kind() == Frame::Kind::Compiled) top.deoptimizeOnReturn();
}

// Suspends or resumes all the threads in one stop, and gives an error code for each.
void setSuspended(Thread& self, std::span<const jthread> javaThreads, jvmtiError* results, bool suspends) {
  {
    ThreadListLock lock(self);
    std::vector<Thread*> subjects;
    std::unordered_set<Thread*> seen;
    for (jthread javaThread : javaThreads) {
      Outcome<Thread*> thread = liveThread(self, lock, jni::handleOf(javaThread));
      jvmtiError& result = *results++ = thread ? JVMTI_ERROR_NONE : thread.error();
      if (!thread) continue;
      if (thread.value()->requests.isSuspended != suspends && seen.insert(thread.value()).second) {
        subjects.push_back(thread.value());
      } else {
        result = suspends ? JVMTI_ERROR_THREAD_SUSPENDED : JVMTI_ERROR_THREAD_NOT_SUSPENDED;
      }
    }
    if (!suspends && wasEverAcquired(Capability::AccessLocalVariables)) {
      for (Thread* thread : subjects) forgetLoadedValues(*thread);
    }
    async::setSuspended(self, lock, subjects, suspends);
  }
  pollSafepoint(self);
}

template <bool kSuspends>
Outcome<> setOneSuspended(Call call, jthread javaThread) {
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

Outcome<> stop(Call call, Handle argument, Existing exception) {
  if (!exception->klass()->isSubtypeOf(classes.Throwable)) return JVMTI_ERROR_INVALID_OBJECT;
  ThreadListLock lock(call.self);
  async::stop(call.self, lock, *MOKA_TRY(liveThread(call.self, lock, argument)), exception);
  return {};
}

Outcome<> interrupt(Call call, Handle javaThread) {
  return withLiveThread(call.self, javaThread, [&](Thread& thread) -> Outcome<> {
    thread.javaThread->at<std::atomic<bool>>(offsets.Thread_interrupted) = true;
    threads::interrupt(thread.javaThread);
    return {};
  });
}

Outcome<> runAgentThread(Call call, Handle javaThread, jvmtiStartFunction function, const void* argument,
                         jint priority) {
  if (function == nullptr) return JVMTI_ERROR_NULL_POINTER;
  if (!isThread(javaThread) || java_thread::status(javaThread.get()) != ThreadStatus::New)
    return JVMTI_ERROR_INVALID_THREAD;
  if (priority < JVMTI_THREAD_MIN_PRIORITY || priority > JVMTI_THREAD_MAX_PRIORITY) return JVMTI_ERROR_INVALID_PRIORITY;
  java_thread::setPriority(javaThread.get(), priority);
  java_thread::setDaemon(javaThread.get(), true);
  auto body = [&env = call.env, function, argument](Thread& self) {
    runCallback(self, env, function, jni::envOf(self), const_cast<void*>(argument));
  };
  KeepPendingException kept(call.self);
  return threads::start(call.self, javaThread, body, threads::Visibility::ToolsOnly) ? Outcome<>()
                                                                                     : JVMTI_ERROR_OUT_OF_MEMORY;
}

const Subscription kFunctions(tableIsBeingFilled, [](FunctionTable& table) {
  using enum Capability;
  table.offer(Suspend, SignalThread, GetThreadCpuTime);
  table.offers.toOneAgent |= bitOf(Suspend);
  fill<getCurrent, kStartOrLive>(table.GetCurrentThread);
  fill<getAll>(table.GetAllThreads);
  fill<getState>(table.GetThreadState);
  fill<getInfo>(table.GetThreadInfo);
  fill<getCpuTime, kLive, GetThreadCpuTime>(table.GetThreadCpuTime);
  fill<setOneSuspended<true>, kLive, Suspend>(table.SuspendThread);
  fill<setOneSuspended<false>, kLive, Suspend>(table.ResumeThread);
  fill<setEachSuspended<true>, kLive, Suspend>(table.SuspendThreadList);
  fill<setEachSuspended<false>, kLive, Suspend>(table.ResumeThreadList);
  fill<stop, kLive, SignalThread>(table.StopThread);
  fill<interrupt, kLive, SignalThread>(table.InterruptThread);
  fill<runAgentThread>(table.RunAgentThread);
});

}  // namespace

// The JDK's threadStatus uses the same bits as JVMTI.
jint stateOf(Thread& self, Thread& thread) {
  auto status = java_thread::status(thread.javaThread);
  auto state = static_cast<jint>(status);
  if (status == ThreadStatus::Terminated) return state;
  if (thread.requests.isSuspended) state |= JVMTI_THREAD_STATE_SUSPENDED;
  if (threads::isInterrupted(thread)) state |= JVMTI_THREAD_STATE_INTERRUPTED;
  JavaFrames frames(thread);
  bool isInNative =
      &thread != &self && status == ThreadStatus::Runnable && (frames.atEnd() || frames.method()->isNative());
  return isInNative ? state | JVMTI_THREAD_STATE_IN_NATIVE : state;
}

}  // namespace moka::jvmti
