// What agents can ask about threads, and do to them.
#include "runtime/thread/threads.h"

#include "runtime/exec/thread_life.h"
#include "runtime/heap/strings.h"
#include "runtime/library/support.h"
#include "runtime/object/heap.h"
#include "runtime/object/java_thread.h"
#include "runtime/service/jvmti/debugging/still_threads.h"
#include "runtime/service/jvmti/events.h"
#include "runtime/service/management/management.h"
#include "runtime/thread/async.h"
#include "runtime/thread/virtual_threads.h"

namespace moka::jvmti {
namespace {

// The java.lang.Thread that an argument means, which need not be alive.
Outcome<Handle> threadObjectOf(Thread& self, Handle argument) {
  Handle javaThread = orCurrent(self, argument);
  if (!isThread(javaThread)) return JVMTI_ERROR_INVALID_THREAD;
  return javaThread;
}

Outcome<> getCurrent(Call call, jthread& result) {
  result = localReference(call.self, currentThreadOf(call.self));
  return {};
}

Outcome<> getAll(Call call, jint& count, jthread*& list) {
  ThreadListLock lock(call.self);
  std::vector<jthread> all;
  for (Thread* thread : threadsForAgents(lock)) all.push_back(localReference(call.self, thread->javaThread));
  return giveList(all, count, list);
}

Outcome<> getState(Call call, Handle argument, jint& state) {
  Handle javaThread = MOKA_TRY(threadObjectOf(call.self, argument));
  Outcome<> ofLiveThread = readThread(call.self, javaThread, [&](const Subject& subject) -> Outcome<> {
    state = stateOf(call.self, subject);
    return {};
  });
  if (ofLiveThread) return {};
  bool hasEnded = isVirtualThread(javaThread) ? debugging::hasVirtualEnded(javaThread.get())
                                              : java_thread::status(javaThread.get()) != ThreadStatus::New;
  state = hasEnded ? JVMTI_THREAD_STATE_TERMINATED : 0;
  return {};
}

// Null for a thread that has ended. All virtual threads are in one group.
Object* groupOf(Thread& self, Handle javaThread) {
  if (!isVirtualThread(javaThread)) {
    bool hasEnded = java_thread::status(javaThread.get()) == ThreadStatus::Terminated;
    return hasEnded && !jdk.groupsListThreads ? nullptr : java_thread::group(javaThread.get());
  }
  if (debugging::hasVirtualEnded(javaThread.get())) return nullptr;
  KeepPendingException kept(self);
  Result<Class*> constants = library::bootClass(self, "java/lang/Thread$Constants");
  if (!constants) return nullptr;
  return heap::load(constants.value()->mirror().get(), requiredOffset(constants.value(), "VTHREAD_GROUP"));
}

Outcome<> getInfo(Call call, Handle argument, jvmtiThreadInfo& info) {
  static const int32_t kLoader = requiredOffset(classes.Thread, "contextClassLoader");
  Handle javaThread = MOKA_TRY(threadObjectOf(call.self, argument));
  Object* name = heap::load(javaThread.get(), offsets.Thread_name);
  MOKA_TRY(giveText(name != nullptr ? toUtf8(name) : "", info.name));
  info.priority = java_thread::priority(javaThread.get());
  info.is_daemon = java_thread::isDaemon(javaThread.get());
  info.thread_group = localReference(call.self, groupOf(call.self, javaThread));
  info.context_class_loader = localReference(call.self, heap::load(javaThread.get(), kLoader));
  return {};
}

Outcome<> getCpuTime(Call call, Handle javaThread, jlong& nanos) {
  if (isVirtualThread(orCurrent(call.self, javaThread))) return kErrorUnsupportedOperation;
  return withLiveThread(call.self, javaThread, [&](Thread& thread) -> Outcome<> {
    nanos = library::management::cpuNanos(thread, true);
    return {};
  });
}

// The exception waits in the carrier, so a virtual thread must be running there, and not about to leave.
Outcome<> stopVirtual(Thread& self, const Subject& subject, Handle exception) {
  if (subject.thread == nullptr || subject.isBorrowed ||
      virtual_threads::stateOf(subject.javaThread.get()) != virtual_threads::State::Running)
    return JVMTI_ERROR_OPAQUE_FRAME;
  subject.thread->requests.stopException = exception.get();
  DebuggedFrames::of(*subject.thread);  // A yield looks for the exception only if the carrier has these.
  if (subject.thread == &self) self.stackLimit.store(Thread::kPollArmed);
  return {};
}

Outcome<> stop(Call call, Handle argument, Existing exception) {
  if (!isThread(argument)) return JVMTI_ERROR_INVALID_THREAD;
  if (!exception->klass()->isSubtypeOf(classes.Throwable)) return JVMTI_ERROR_INVALID_OBJECT;
  if (isVirtualThread(argument)) {
    return changeSuspendedThread(call.self, argument,
                                 [&](const Subject& subject) { return stopVirtual(call.self, subject, exception); });
  }
  ThreadListLock lock(call.self);
  Thread& thread = *MOKA_TRY(liveThread(call.self, lock, argument));
  if (thread.currentThread != thread.javaThread) return JVMTI_ERROR_OPAQUE_FRAME;  // Its virtual thread would throw it.
  async::stop(call.self, lock, thread, exception);
  return {};
}

// Only the JDK can wake a virtual thread.
Outcome<> interruptVirtual(Thread& self, Handle javaThread) {
  if (!debugging::isVirtualAlive(javaThread.get())) return JVMTI_ERROR_THREAD_NOT_ALIVE;
  KeepPendingException kept(self);
  return callVirtual(self, "interrupt", "()V", {javaThread}) ? Outcome<>() : JVMTI_ERROR_INTERNAL;
}

Outcome<> interrupt(Call call, Handle javaThread) {
  if (!isThread(javaThread)) return JVMTI_ERROR_INVALID_THREAD;
  if (isVirtualThread(javaThread)) return interruptVirtual(call.self, javaThread);
  return withLiveThread(call.self, javaThread, [&](Thread& thread) -> Outcome<> {
    thread.javaThread->at<std::atomic<bool>>(offsets.Thread_interrupted) = true;
    threads::interrupt(thread.javaThread);
    return {};
  });
}

Outcome<> runAgentThread(Call call, Handle javaThread, jvmtiStartFunction function, const void* argument,
                         jint priority) {
  if (function == nullptr) return JVMTI_ERROR_NULL_POINTER;
  if (isVirtualThread(javaThread)) return kErrorUnsupportedOperation;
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
  table.offer(SignalThread, GetThreadCpuTime);
  fill<getCurrent, kStartOrLive>(table.GetCurrentThread);
  fill<getAll>(table.GetAllThreads);
  fill<getState>(table.GetThreadState);
  fill<getInfo>(table.GetThreadInfo);
  fill<getCpuTime, kLive, GetThreadCpuTime>(table.GetThreadCpuTime);
  fill<stop, kLive, SignalThread>(table.StopThread);
  fill<interrupt, kLive, SignalThread>(table.InterruptThread);
  fill<runAgentThread>(table.RunAgentThread);
});

}  // namespace

}  // namespace moka::jvmti
