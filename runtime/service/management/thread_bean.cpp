// The functions behind ThreadMXBean. The JDK names a thread by its Thread.getId(), and 0 means the calling thread.
#include <algorithm>
#include <ctime>

#include "runtime/link/loader.h"
#include "runtime/object/java_thread.h"
#include "runtime/service/management/management.h"
#include "runtime/service/management/thread_snapshot.h"
#include "runtime/thread/threads.h"

namespace moka::library::management {
namespace {

// Applies `measure` to the thread with this id. Returns -1 if no such thread is alive.
template <typename Measure>
jlong measureThread(Thread& self, jlong id, Measure measure) {
  if (id == 0) return measure(self);
  ThreadListLock lock(self);
  Thread* thread = ThreadList::instance().findById(id);
  return thread != nullptr ? measure(*thread) : -1;
}

jlong getAllocatedBytes(Thread& self, jlong id) {
  return measureThread(self, id, [](Thread& thread) { return static_cast<jlong>(thread.tlab.allocatedBytes()); });
}

jlong getCpuTime(Thread& self, jlong id, bool withSystemTime) {
  return measureThread(self, id, [&](Thread& thread) { return cpuNanos(thread, withSystemTime); });
}

// Measures each thread in `ids`, and stores the figures in `results`. The JDK has checked that they are equally long.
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
  StopTheWorld world(self);
  uint64_t total = ThreadList::instance().bytesOfEndedThreads;
  for (Thread* thread : threads::all(world)) total += thread->tlab.allocatedBytes();
  return static_cast<jlong>(total);
}

// Takes snapshots of the threads with these ids, or of all threads if `ids` is null.
std::vector<ThreadSnapshot> snapshotsOf(Thread& self, Handle ids, SnapshotRequest request, RootScope& roots) {
  ThreadListLock lock(self);
  ThreadList& list = ThreadList::instance();
  if (!ids) return takeSnapshots(self, lock, list.liveJavaThreads(), request, roots);
  std::vector<Thread*> threads;
  for (jlong id : std::span(ids->elements<jlong>(), ids->length())) threads.push_back(list.findById(id));
  return takeSnapshots(self, lock, threads, request, roots);
}

int64_t millisOf(const WaitCount& count) { return WaitCount::isTimed ? count.nanos / kNanosPerMilli : -1; }

Result<Handle> newThreadInfo(Thread& self, const ThreadSnapshot& snapshot) {
  constexpr int32_t kSuspended = 0x100000, kInNative = 0x400000;
  if (!snapshot.thread) return Handle();
  Handle monitors = MOKA_TRY(newArrayOf(self, classes.Object, static_cast<int32_t>(snapshot.monitors.size())));
  Handle depths = MOKA_TRY(newArray(self, BasicType::Int, monitors->length()));
  for (int32_t i = 0; i < monitors->length(); i++) {
    setElement(monitors, i, snapshot.monitors[i].object);
    depths->elements<int32_t>()[i] = snapshot.monitors[i].depth;
  }
  Handle synchronizers = MOKA_TRY(newArrayFrom(self, classes.Object, snapshot.synchronizers));
  Handle trace = MOKA_TRY(newStackTrace(self, snapshot.trace));
  int32_t status = static_cast<int32_t>(snapshot.status) | (snapshot.isSuspended ? kSuspended : 0) |
                   (snapshot.isInNative ? kInNative : 0);
  return construct(
      self, MOKA_TRY(bootClass(self, "java/lang/management/ThreadInfo")),
      "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;[Ljava/lang/Object;[I"
      "[Ljava/lang/Object;)V",
      {snapshot.thread, status, snapshot.awaited, snapshot.awaitedOwner, snapshot.blocked.count,
       millisOf(snapshot.blocked), snapshot.waited.count, millisOf(snapshot.waited), trace, monitors, depths,
       synchronizers});
}

Result<void> fillThreadInfos(Thread& self, const std::vector<ThreadSnapshot>& snapshots, Handle infos) {
  int32_t index = 0;
  for (const ThreadSnapshot& snapshot : snapshots) {
    HandleScope scope(self);
    setElement(infos, index++, MOKA_TRY(newThreadInfo(self, snapshot)));
  }
  return {};
}

Result<jint> getThreadInfo(Thread& self, Handle ids, jint maxDepth, Handle results) {
  RootScope roots;
  MOKA_TRY(fillThreadInfos(self, snapshotsOf(self, ids, {maxDepth}, roots), results));
  return 0;
}

Result<Handle> dumpThreads(Thread& self, Handle ids, bool monitors, bool synchronizers, jint maxDepth) {
  // Check the ids, because one of the JDK's callers does not.
  for (int32_t i = 0; ids && i < ids->length(); i++) {
    if (ids->elements<jlong>()[i] <= 0) return raise(self, Error::IllegalArgument, "Invalid thread ID entry");
  }
  RootScope roots;
  std::vector<ThreadSnapshot> snapshots = snapshotsOf(self, ids, {maxDepth, monitors, synchronizers}, roots);
  Class* infoClass = MOKA_TRY(bootClass(self, "java/lang/management/ThreadInfo"));
  Handle infos = MOKA_TRY(newArrayOf(self, infoClass, static_cast<int32_t>(snapshots.size())));
  MOKA_TRY(fillThreadInfos(self, snapshots, infos));
  return infos;
}

// Returns the threads that are deadlocked, or null if there are none.
Result<Handle> getDeadlocked(Thread& self, bool onlyMonitors) {
  std::vector<Handle> deadlocked;
  {
    StopTheWorld world(self);
    for (const std::vector<Thread*>& cycle : findDeadlocks(world, !onlyMonitors)) {
      for (Thread* thread : cycle) deadlocked.push_back(self.handle(thread->javaThread));
    }
  }
  return deadlocked.empty() ? Handle() : newArrayFrom(self, classes.Thread, deadlocked);
}

Result<Handle> getDeadlockedOnMonitors(Thread& self) { return getDeadlocked(self, true); }

}  // namespace

int64_t cpuNanos(Thread& thread, bool withSystemTime) {
  // Linux encodes the id of a thread's CPU clock from the thread's id and these bits.
  constexpr int kOfThread = 4, kUserTime = 1, kAllTime = 2;
  int osId = thread.os.id;
  timespec time{};
  if (osId != 0) clock_gettime(~osId * 8 | kOfThread | (withSystemTime ? kAllTime : kUserTime), &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

int64_t compilerNanos(std::span<Thread* const> threads) {
  int64_t nanos = 0;
  for (Thread* thread : threads) {
    if (thread->internalName.ends_with(" compiler")) nanos += cpuNanos(*thread, true);
  }
  return nanos;
}

int64_t liveDaemonCount(Thread& self) {
  std::vector<Handle> live = threads::javaThreads(self);
  return std::count_if(live.begin(), live.end(), [](Handle thread) { return java_thread::isDaemon(thread.get()); });
}

std::vector<InternalThread> internalThreads(Thread& self) {
  ThreadListLock lock(self);
  std::vector<InternalThread> found;
  for (Thread* thread : ThreadList::instance().threads) {
    if (!thread->internalName.empty()) found.push_back({std::string(thread->internalName), cpuNanos(*thread, true)});
  }
  return found;
}

void resetWaitTimes(Thread& self) {
  StopTheWorld world(self);
  for (Thread* thread : threads::all(world)) {
    for (WaitCount* times : {&thread->blocking.blocked, &thread->blocking.waited}) *times = {times->count};
  }
}

void addThreadFunctions(FunctionTable& table) {
  table.set<getAllocatedBytes>(Function::GetOneThreadAllocatedMemory);
  table.set<getAllocatedBytesOfEach>(Function::GetThreadAllocatedMemory);
  table.set<getTotalAllocatedBytes>(Function::GetTotalThreadAllocatedMemory);
  table.set<getCpuTime>(Function::GetThreadCpuTimeWithKind);
  table.set<getCpuTimes>(Function::GetThreadCpuTimesWithKind);
  table.set<getThreadInfo>(Function::GetThreadInfo);
  table.set<dumpThreads>(Function::DumpThreads);
  table.set<getDeadlocked>(Function::FindDeadlocks);
  table.set<getDeadlockedOnMonitors>(Function::FindCircularBlockedThreads);
}

}  // namespace moka::library::management
