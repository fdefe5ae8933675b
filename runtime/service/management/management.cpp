// JVM_GetManagement, and the counters and switches that the JDK reads by number. A function that Moka does not
// implement throws UnsupportedOperationException with its name, and a counter that it does not keep reads as -1.
#include "runtime/service/management/management.h"

#include <unistd.h>

#include <algorithm>

#include "runtime/base/counters.h"
#include "runtime/base/flag_table.h"
#include "runtime/base/log.h"
#include "runtime/base/machine.h"
#include "runtime/library/library.h"
#include "runtime/link/unloading.h"
#include "runtime/thread/thread_list.h"

namespace moka::library::management {
namespace {

// The versions of the table. The JDK's library asks for the one that it was built with.
constexpr jint kVersion3 = 0x20030000;
constexpr jint kVersion4 = 0x20040000;

enum class Counter : jint {
  ClassesLoaded = 1,
  ClassesUnloaded = 2,
  ThreadsStarted = 3,
  ThreadsLive = 4,
  ThreadsPeak = 5,
  ThreadsDaemon = 6,
  StartMillis = 7,
  CompilationMillis = 8,
  CollectionMillis = 9,
  Collections = 10,
  UptimeMillis = 11,
  LoadedClassBytes = 101,
  UnloadedClassBytes = 102,
  ClassLoadingMillis = 103,
  Flags = 104,
  Safepoints = 105,
  SafepointSyncMillis = 106,
  SafepointMillis = 107,
  ProgramMillis = 108,
  InternalThreads = 109,
  InitializedClasses = 110,
  InitializationMillis = 111,
  BytecodeBytes = 112,
  VerificationMillis = 113,
  ProcessId = 201,
  PhysicalMemory = 202,
  CollectorAttributes = 401,
};

enum class Switch : jint {
  VerboseGc = 21,
  VerboseClass = 22,
  ThreadContention = 23,
  ThreadCpuTime = 24,
  ThreadAllocatedMemory = 25
};

// CPU time and allocated memory are always measured. These switches only tell the JDK whether to show the figures.
std::atomic<bool> showsCpuTime = true;
std::atomic<bool> showsAllocatedMemory = true;

template <jint kVersion>
jint getVersion(Thread& /*self*/) {
  return kVersion;
}

jint getOptionalSupport(Thread& /*self*/, uint32_t* features) {
  constexpr uint32_t kAllNineFeatures = 0x1ff;
  *features = kAllNineFeatures;
  return 0;
}

jlong bytecodeBytes() {
  jlong bytes = 0;
  for (NoSafepointScope still; Class * klass : ClassGroup::allClasses(still)) {
    for (const Method& method : klass->methods) bytes += method.codeLength;
  }
  return bytes;
}

int64_t compilationMillis(Thread& self) {
  ThreadListLock lock(self);
  return compilerNanos(ThreadList::instance().threads) / kNanosPerMilli;
}

// Stores the name and CPU time of each internal thread, as far as the arrays have room. Returns how many it stored.
Result<jint> getInternalThreadTimes(Thread& self, Handle names, Handle times) {
  if (!names || !times) return raise(self, Error::NullPointer);
  jint count = 0;
  for (const InternalThread& thread : internalThreads(self)) {
    if (count == std::min(names->length(), times->length())) break;
    setElement(names, count, MOKA_TRY(newString(self, thread.name)));
    times->elements<jlong>()[count++] = thread.cpuNanos;
  }
  return count;
}

jlong getCounter(Thread& self, Handle bean, Counter counter) {
  switch (counter) {
    case Counter::ClassesLoaded: return static_cast<jlong>(ClassGroup::addedClassCount());
    case Counter::ClassesUnloaded: return static_cast<jlong>(unloadedClassCount());
    case Counter::ThreadsStarted: return ThreadList::instance().started;
    case Counter::ThreadsLive: return ThreadList::instance().live;
    case Counter::ThreadsPeak: return ThreadList::instance().peak;
    case Counter::ThreadsDaemon: return liveDaemonCount(self);
    case Counter::StartMillis: return settings().startMillis;
    case Counter::CompilationMillis: return compilationMillis(self);
    case Counter::CollectorAttributes: return 1;
    case Counter::CollectionMillis: return static_cast<jlong>(collectionsOf(self, bean).nanoseconds / kNanosPerMilli);
    case Counter::Collections: return static_cast<jlong>(collectionsOf(self, bean).collections);
    case Counter::UptimeMillis: return log::uptimeNanos() / kNanosPerMilli;
    case Counter::LoadedClassBytes: return static_cast<jlong>(Arena::totalBytes()) + counters::unloadedBytes.get();
    case Counter::UnloadedClassBytes: return counters::unloadedBytes.get();
    case Counter::ClassLoadingMillis: return counters::classLoadingNanos.get() / kNanosPerMilli;
    case Counter::Flags: return std::ssize(flags::all());
    case Counter::Safepoints: return counters::safepoints.get();
    case Counter::SafepointSyncMillis: return counters::safepointSyncNanos.get() / kNanosPerMilli;
    case Counter::SafepointMillis: return counters::safepointNanos.get() / kNanosPerMilli;
    case Counter::ProgramMillis: return (log::uptimeNanos() - counters::safepointNanos.get()) / kNanosPerMilli;
    case Counter::InternalThreads: return std::ssize(internalThreads(self));
    case Counter::InitializedClasses: return counters::initializedClasses.get();
    case Counter::InitializationMillis: return counters::initializationNanos.get() / kNanosPerMilli;
    case Counter::BytecodeBytes: return bytecodeBytes();
    case Counter::VerificationMillis: return counters::verificationNanos.get() / kNanosPerMilli;
    case Counter::ProcessId: return getpid();
    case Counter::PhysicalMemory: return static_cast<jlong>(machine::memoryBytes());
  }
  return -1;
}

bool getSwitch(Thread& /*self*/, Switch which) {
  switch (which) {
    case Switch::VerboseGc: return log::enabled(log::Tag::Gc);
    case Switch::VerboseClass: return log::enabled(log::Tag::ClassLoad);
    case Switch::ThreadContention: return WaitCount::isTimed;
    case Switch::ThreadCpuTime: return showsCpuTime;
    case Switch::ThreadAllocatedMemory: return showsAllocatedMemory;
  }
  return false;
}

// Returns the previous state.
bool setSwitch(Thread& self, Switch which, bool on) {
  bool previous = getSwitch(self, which);
  switch (which) {
    case Switch::VerboseGc: log::setEnabled(log::Tag::Gc, on); break;
    case Switch::VerboseClass: log::setEnabled(log::Tag::ClassLoad, on); break;
    case Switch::ThreadContention: WaitCount::isTimed = on; break;
    case Switch::ThreadCpuTime: showsCpuTime = on; break;
    case Switch::ThreadAllocatedMemory: showsAllocatedMemory = on; break;
  }
  return previous;
}

enum class Statistic : jint { PeakThreadCount = 801, WaitTimes = 803, PeakPoolUsage = 805 };

Result<bool> resetStatistic(Thread& self, jvalue subject, Statistic statistic) {
  switch (statistic) {
    case Statistic::PeakThreadCount: ThreadList::instance().peak = ThreadList::instance().live.load(); return true;
    case Statistic::WaitTimes: resetWaitTimes(self); return true;
    case Statistic::PeakPoolUsage: resetPeakUsage(self, jni::handleOf(subject.l)); return true;
  }
  return raiseUnsupported(self, "resetting this statistic");
}

template <Function Missing>
Result<jlong> unsupported(Thread& self) {
#define X(name) "the management function " #name,
  constexpr const char* kNames[] = {MOKA_MANAGEMENT_FUNCTIONS(X)};
#undef X
  return raiseUnsupported(self, kNames[static_cast<size_t>(Missing)]);
}

FunctionTable makeTable() {
  FunctionTable table;
#define X(name) table.set<unsupported<Function::name>>(Function::name);
  MOKA_MANAGEMENT_FUNCTIONS(X)
#undef X
  table.set<getVersion<kVersion3>>(Function::GetVersion);
  table.set<getOptionalSupport>(Function::GetOptionalSupport);
  table.set<getCounter>(Function::GetLongAttribute);
  table.set<getSwitch>(Function::GetBoolAttribute);
  table.set<setSwitch>(Function::SetBoolAttribute);
  table.set<resetStatistic>(Function::ResetStatistic);
  table.set<getInternalThreadTimes>(Function::GetInternalThreadTimes);
  addCommandFunctions(table);
  addFlagFunctions(table);
  addMemoryFunctions(table);
  addThreadFunctions(table);
  return table;
}

// Version 4 has GetTotalThreadAllocatedMemory at an earlier place, and leaves the old one unused.
FunctionTable asVersion4(FunctionTable table) {
  table.set<getVersion<kVersion4>>(Function::GetVersion);
  void** newPlace = &table.slots[static_cast<size_t>(Function::GetOneThreadAllocatedMemory)];
  void** oldPlace = &table.slots[static_cast<size_t>(Function::GetTotalThreadAllocatedMemory)];
  std::rotate(newPlace, oldPlace, oldPlace + 1);
  std::shift_right(oldPlace + 1, table.slots.data() + table.slots.size(), 1);
  return table;
}

}  // namespace

MOKA_C_EXPORT const void* JVM_GetManagement(jint version) {
  static const FunctionTable version3 = makeTable();
  static const FunctionTable version4 = asVersion4(version3);
  if (version == kVersion3) return version3.slots.data();
  return version == kVersion4 ? version4.slots.data() : nullptr;
}

}  // namespace moka::library::management
