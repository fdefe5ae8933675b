// java.lang.Thread.
#include <pthread.h>
#include <sched.h>

#include <algorithm>

#include "runtime/base/flags.h"
#include "runtime/exec/thread_life.h"
#include "runtime/library/bindings.h"
#include "runtime/library/stack_traces.h"
#include "runtime/library/support.h"
#include "runtime/link/loader.h"
#include "runtime/thread/async.h"
#include "runtime/thread/locking.h"
#include "runtime/thread/thread_list.h"
#include "runtime/thread/threads.h"
#include "runtime/thread/virtual_threads.h"

namespace moka::library {
namespace {

// Java code counts this up to give each thread its id. It has given lower ones to the threads that it knows of.
std::atomic<int64_t> nextThreadId = 4;

Object* currentThread(Thread& self) { return self.currentThread; }
Object* currentCarrierThread(Thread& self) { return self.javaThread; }
void setCurrentThread(Thread& self, Handle /*carrier*/, Handle thread) { self.currentThread = thread.get(); }
Result<void> start(Thread& self, Handle thread) { return threads::start(self, thread); }
void interrupt(Thread& /*self*/, Handle thread) { threads::interrupt(thread.get()); }

// Only records the priority. On Linux an unprivileged process that has lowered a thread's priority cannot raise it
// again.
void setPriority(Thread& /*self*/, Handle thread, int32_t priority) {
  java_thread::setPriority(thread.get(), priority);
}

Result<void> sleepNanos(Thread& self, int64_t nanos) {
  if (nanos < 0) return raise(self, Error::IllegalArgument, "timeout value is negative");
  return threads::sleep(self, nanos);
}

Result<void> sleepMillis(Thread& self, int64_t millis) {
  constexpr int64_t kNanosPerMilli = 1'000'000;
  return sleepNanos(self, std::clamp<int64_t>(millis, -1, INT64_MAX / kNanosPerMilli) * kNanosPerMilli);
}

Result<bool> holdsLock(Thread& self, Unused /*threadClass*/, Handle object) {
  if (!object) return raise(self, Error::NullPointer);
  return locking::holds(self, object.get());
}

void setNativeName(Thread& self, Handle thread, Handle name) {
  constexpr size_t kMaxNativeName = 15;
  if (thread == self.threadObject()) pthread_setname_np(pthread_self(), textOf(name).substr(0, kMaxNativeName).c_str());
}

Result<void> stop(Thread& self, Handle thread, Handle exception) { return async::stop(self, thread, exception); }
void suspend(Thread& self, Handle thread) { async::setSuspended(self, thread, true); }
void resume(Thread& self, Handle thread) { async::setSuspended(self, thread, false); }

Result<Handle> getAllThreads(Thread& self) { return newArrayFrom(self, classes.Thread, threads::javaThreads(self)); }

// Returns a stack trace for each of the threads, or null for one that is not alive.
Result<Handle> dumpThreads(Thread& self, Unused /*threadClass*/, Handle threadArray) {
  if (!threadArray) return raise(self, Error::NullPointer);
  int32_t count = threadArray->length();
  Handle results = MOKA_TRY(newArrayOf(self, MOKA_TRY(bootClass(self, "[Ljava/lang/StackTraceElement;")), count));
  RootScope roots;
  std::vector<Thread*> subjects(count);
  std::vector<std::vector<TraceFrame>> traces(count);
  {
    ThreadListLock lock(self);
    for (int32_t i = 0; i < count; i++) {
      if (Object* object = heap::loadElement(threadArray.get(), i)) subjects[i] = threads::of(object);
    }
    StopThreads stopped(self, lock, subjects);
    for (int32_t i = 0; i < count; i++) {
      if (subjects[i] != nullptr) traces[i] = captureFramesOf(*subjects[i], 0, roots);
    }
  }
  for (int32_t i = 0; i < count; i++) {
    HandleScope scope(self);
    if (subjects[i] != nullptr) setElement(results, i, MOKA_TRY(newStackTrace(self, traces[i])));
  }
  return results;
}

// Returns the stack trace of a platform thread, or of a virtual one that is mounted. Otherwise returns null, and the
// JDK then looks for the virtual thread's frames in its continuation.
Result<Handle> getStackTrace(Thread& self, Handle thread) {
  RootScope roots;
  std::vector<TraceFrame> trace;
  {
    ThreadListLock lock(self);
    bool isVirtual = java_thread::isVirtual(thread.get());
    Thread* subject = isVirtual ? virtual_threads::carrierOf(thread.get()) : threads::of(thread.get());
    StopThreads stopped(self, lock, {subject});
    if (subject == nullptr || (isVirtual && virtual_threads::runningOn(*subject) != thread.get())) return Handle();
    JavaFrames frames = isVirtual ? JavaFrames::ofCurrentThread(*subject) : JavaFrames::ofPlatformThread(*subject);
    trace = captureFramesOf(frames, flags::MaxJavaStackTraceDepth, roots);
  }
  return newStackTrace(self, trace);
}

}  // namespace

void bindThread() {
  constexpr std::string_view kThread = "java/lang/Thread";
  bindNative<currentThread>(kThread, "currentThread");
  bindNative<currentCarrierThread>(kThread, "currentCarrierThread");
  bindNative<setCurrentThread>(kThread, "setCurrentThread");
  bindNative<sleepMillis>(kThread, "sleep");
  bindNative<sleepNanos>(kThread, "sleep0");
  bindNative<sleepNanos>(kThread, "sleepNanos0");
}

MOKA_EXPORT_BOUND(JVM_Sleep)
MOKA_EXPORT_BOUND(JVM_SleepNanos)
MOKA_EXPORT(JVM_CurrentCarrierThread, currentCarrierThread);
MOKA_EXPORT(JVM_CurrentThread, currentThread);
MOKA_EXPORT(JVM_DumpThreads, dumpThreads);
MOKA_EXPORT(JVM_GetAllThreads, getAllThreads);
MOKA_EXPORT(JVM_GetStackTrace, getStackTrace);
MOKA_EXPORT(JVM_SetCurrentThread, setCurrentThread);
MOKA_EXPORT(JVM_HoldsLock, holdsLock);
MOKA_EXPORT(JVM_Interrupt, interrupt);
MOKA_EXPORT(JVM_SetNativeThreadName, setNativeName);
MOKA_EXPORT(JVM_SetThreadPriority, setPriority);
MOKA_EXPORT(JVM_StartThread, start);
MOKA_EXPORT(JVM_StopThread, stop);
MOKA_EXPORT(JVM_ResumeThread, resume);
MOKA_EXPORT(JVM_SuspendThread, suspend);

MOKA_C_EXPORT jlong JVM_GetNextThreadIdOffset(JNIEnv*, jclass) { return reinterpret_cast<jlong>(&nextThreadId); }
MOKA_C_EXPORT void JVM_Yield(JNIEnv*, jclass) { sched_yield(); }

}  // namespace moka::library
