// java.lang.Thread.
#include <pthread.h>
#include <sched.h>

#include "runtime/exec/thread_life.h"
#include "runtime/library/bindings.h"
#include "runtime/library/stack_traces.h"
#include "runtime/library/support.h"
#include "runtime/link/loader.h"
#include "runtime/thread/async.h"
#include "runtime/thread/locking.h"
#include "runtime/thread/thread_list.h"
#include "runtime/thread/threads.h"

namespace moka::library {
namespace {

Object* currentThread(Thread& self) { return self.javaThread; }
Result<void> start(Thread& self, Handle thread) { return threads::start(self, thread); }
void interrupt(Thread& /*self*/, Handle thread) { threads::interrupt(thread.get()); }

// Only records the priority. On Linux an unprivileged process that has lowered a thread's priority cannot raise it
// again.
void setPriority(Thread& /*self*/, Handle thread, int32_t priority) {
  thread->at<int32_t>(offsets.Thread_priority) = priority;
}

Result<void> sleep(Thread& self, Unused /*threadClass*/, int64_t millis) {
  if (millis < 0) return raise(self, Error::IllegalArgument, "timeout value is negative");
  return threads::sleep(self, millis);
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

}  // namespace

void bindThread() { bindNative<currentThread>("java/lang/Thread", "currentThread"); }

MOKA_EXPORT(JVM_CurrentThread, currentThread);
MOKA_EXPORT(JVM_DumpThreads, dumpThreads);
MOKA_EXPORT(JVM_GetAllThreads, getAllThreads);
MOKA_EXPORT(JVM_HoldsLock, holdsLock);
MOKA_EXPORT(JVM_Interrupt, interrupt);
MOKA_EXPORT(JVM_SetNativeThreadName, setNativeName);
MOKA_EXPORT(JVM_SetThreadPriority, setPriority);
MOKA_EXPORT(JVM_Sleep, sleep);
MOKA_EXPORT(JVM_StartThread, start);
MOKA_EXPORT(JVM_StopThread, stop);
MOKA_EXPORT(JVM_ResumeThread, resume);
MOKA_EXPORT(JVM_SuspendThread, suspend);

MOKA_C_EXPORT void JVM_Yield(JNIEnv*, jclass) { sched_yield(); }

}  // namespace moka::library
