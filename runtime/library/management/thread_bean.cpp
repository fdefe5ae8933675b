// The thread bean. A thread is named by Thread.getId(), and 0 is the caller. What a thread waits for, and how often it
// has waited, are not recorded.
#include <algorithm>
#include <ctime>

#include "runtime/library/backtrace.h"
#include "runtime/library/management/management.h"
#include "runtime/thread/thread_record.h"
#include "runtime/thread/threads.h"

namespace moka::library::management {
namespace {

// The caller holds the list's lock.
Thread* findThread(int64_t id) {
  for (Thread* thread : ThreadList::instance().threads) {
    Object* object = thread->javaThread;
    if (object != nullptr && threads::of(object) == thread && object->at<int64_t>(offsets.Thread_tid) == id)
      return thread;
  }
  return nullptr;
}

// -1 for a thread that is not alive.
template <typename Measure>
jlong measureThread(Thread& self, jlong id, Measure measure) {
  if (id == 0) return measure(self);
  ThreadListLock lock(self);
  Thread* thread = findThread(id);
  return thread != nullptr ? measure(*thread) : -1;
}

jlong getAllocatedBytes(Thread& self, jlong id) {
  return measureThread(self, id, [](Thread& thread) { return static_cast<jlong>(thread.tlab.allocatedBytes()); });
}

jlong getCpuTime(Thread& self, jlong id, bool withSystemTime) {
  return measureThread(self, id, [&](Thread& thread) -> jlong {
    // Linux derives the id of a thread's clock from that of the thread.
    constexpr int kOfThread = 4, kUserTime = 1, kAllTime = 2;
    int osId = ThreadRecord::of(thread).osId;
    timespec time{};
    if (osId != 0) clock_gettime(~osId * 8 | kOfThread | (withSystemTime ? kAllTime : kUserTime), &time);
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
  });
}

// The JDK has checked that the arrays are equally long.
template <typename Measure>
void measureEach(Handle ids, Handle results, Measure measure) {
  for (int32_t i = 0; i < ids->length(); i++) {
    jlong result = measure(ids->elements<jlong>()[i]);
    results->elements<jlong>()[i] = result;
  }
}

void getAllocatedBytesOfEach(Thread& self, Handle ids, Handle results) {
  measureEach(ids, results, [&](jlong id) { return getAllocatedBytes(self, id); });
}

void getCpuTimes(Thread& self, Handle ids, Handle results, bool withSystemTime) {
  measureEach(ids, results, [&](jlong id) { return getCpuTime(self, id, withSystemTime); });
}

jlong getTotalAllocatedBytes(Thread& self) {
  StopTheWorld stopped(self);
  uint64_t total = ThreadList::instance().bytesOfEndedThreads;
  for (Thread* thread : threads::all()) total += thread->tlab.allocatedBytes();
  return static_cast<jlong>(total);
}

struct Snapshot {
  Handle thread;  // Null if it is not alive.
  int32_t status = 0;
  std::vector<TraceFrame> trace;
};

// A depth of -1 means all frames.
Snapshot takeSnapshot(Thread& self, Thread* thread, jint maxDepth) {
  Snapshot snapshot;
  if (thread == nullptr) return snapshot;
  snapshot.thread = self.handle(thread->javaThread);
  snapshot.status = snapshot.thread->at<int32_t>(offsets.Thread_threadStatus);
  if (maxDepth != 0) captureFrames(JavaFrames(*thread), std::max(maxDepth, 0), snapshot.trace);
  return snapshot;
}

// Null `ids` means all threads.
Result<std::vector<Handle>> threadInfos(Thread& self, Handle ids, jint maxDepth) {
  std::vector<Snapshot> snapshots;
  {
    StopTheWorld stopped(self);
    if (ids) {
      for (jlong id : std::span(ids->elements<jlong>(), ids->length()))
        snapshots.push_back(takeSnapshot(self, findThread(id), maxDepth));
    } else {
      for (Thread* thread : threads::all()) {
        if (thread->javaThread != nullptr && threads::of(thread->javaThread) != nullptr)
          snapshots.push_back(takeSnapshot(self, thread, maxDepth));
      }
    }
  }

  constexpr int64_t kUnknown = -1;
  Class* infoClass = MOKA_TRY(bootClass(self, "java/lang/management/ThreadInfo"));
  std::vector<Handle> infos;
  for (const Snapshot& snapshot : snapshots) {
    Handle& info = infos.emplace_back();
    if (!snapshot.thread) continue;
    Handle trace = MOKA_TRY(newStackTrace(self, snapshot.trace));
    info = MOKA_TRY(construct(
        self, infoClass, "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;)V",
        {snapshot.thread, snapshot.status, Handle(), Handle(), kUnknown, kUnknown, kUnknown, kUnknown, trace}));
  }
  return infos;
}

Result<jint> getThreadInfo(Thread& self, Handle ids, jint maxDepth, Handle results) {
  std::vector<Handle> infos = MOKA_TRY(threadInfos(self, ids, maxDepth));
  int32_t index = 0;
  for (Handle info : infos) setElement(results, index++, info);
  return 0;
}

// The JDK refuses to ask for locks, having been told that they are not reported.
Result<Handle> dumpThreads(Thread& self, Handle ids, bool /*monitors*/, bool /*synchronizers*/, jint maxDepth) {
  std::vector<Handle> infos = MOKA_TRY(threadInfos(self, ids, maxDepth));
  return newArrayFrom(self, MOKA_TRY(bootClass(self, "java/lang/management/ThreadInfo")), infos);
}

Result<bool> resetStatistic(Thread& self, jvalue /*subject*/, jint statistic) {
  constexpr jint kPeakThreadCount = 801;
  if (statistic != kPeakThreadCount) return raiseUnsupported(self, "resetting any statistic but the peak thread count");
  ThreadList::instance().peak = ThreadList::instance().live.load();
  return true;
}

}  // namespace

int64_t liveDaemonCount(Thread& self) {
  std::vector<Handle> live = threads::javaThreads(self);
  return std::count_if(live.begin(), live.end(), [](Handle thread) { return thread->at<bool>(offsets.Thread_daemon); });
}

void addThreadFunctions(FunctionTable& table) {
  table.set<getAllocatedBytes>(Function::GetOneThreadAllocatedMemory);
  table.set<getAllocatedBytesOfEach>(Function::GetThreadAllocatedMemory);
  table.set<getTotalAllocatedBytes>(Function::GetTotalThreadAllocatedMemory);
  table.set<getCpuTime>(Function::GetThreadCpuTimeWithKind);
  table.set<getCpuTimes>(Function::GetThreadCpuTimesWithKind);
  table.set<getThreadInfo>(Function::GetThreadInfo);
  table.set<dumpThreads>(Function::DumpThreads);
  table.set<resetStatistic>(Function::ResetStatistic);
}

}  // namespace moka::library::management
