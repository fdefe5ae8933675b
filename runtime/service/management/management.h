// What the files that implement java.lang.management share: chiefly the table of functions that the JDK calls.
#pragma once

#include <array>

#include "runtime/library/support.h"

namespace moka::library::management {

inline constexpr int64_t kNanosPerMilli = 1'000'000;

// The functions that the JDK's libmanagement calls, in the order of version 3 of its table.
// clang-format off
#define MOKA_MANAGEMENT_FUNCTIONS(X)                                                                                \
  X(Reserved1) X(Reserved2) X(GetVersion) X(GetOptionalSupport) X(GetThreadInfo) X(GetMemoryPools)                  \
  X(GetMemoryManagers) X(GetMemoryPoolUsage) X(GetPeakMemoryPoolUsage) X(GetOneThreadAllocatedMemory)               \
  X(GetThreadAllocatedMemory) X(GetMemoryUsage) X(GetLongAttribute) X(GetBoolAttribute) X(SetBoolAttribute)         \
  X(GetLongAttributes) X(FindCircularBlockedThreads) X(GetThreadCpuTime) X(GetVMGlobalNames) X(GetVMGlobals)        \
  X(GetInternalThreadTimes) X(ResetStatistic) X(SetPoolSensor) X(SetPoolThreshold) X(GetPoolCollectionUsage)        \
  X(GetGCExtAttributeInfo) X(GetLastGCStat) X(GetThreadCpuTimeWithKind) X(GetThreadCpuTimesWithKind) X(DumpHeap0)   \
  X(FindDeadlocks) X(SetVMGlobal) X(GetTotalThreadAllocatedMemory) X(DumpThreads) X(SetGCNotificationEnabled)       \
  X(GetDiagnosticCommands) X(GetDiagnosticCommandInfo) X(GetDiagnosticCommandArgumentsInfo)                         \
  X(ExecuteDiagnosticCommand) X(SetDiagnosticFrameworkNotificationEnabled)
// clang-format on

enum class Function : uint8_t {
#define X(name) name,
  MOKA_MANAGEMENT_FUNCTIONS(X)
#undef X
      Count
};

struct FunctionTable {
  std::array<void*, static_cast<size_t>(Function::Count) + 1> slots{};  // Version 4 has one more.

  template <auto Implementation>
  void set(Function function) {
    slots[static_cast<size_t>(function)] = reinterpret_cast<void*>(jni::Entry<Implementation>::exported());
  }
};

// Each of these fills in its file's part of the table.
void addCommandFunctions(FunctionTable& table);
void addFlagFunctions(FunctionTable& table);
void addMemoryFunctions(FunctionTable& table);
void addThreadFunctions(FunctionTable& table);

// Returns the number and time of the collections of a GarbageCollectorMXBean, or their sum over all collectors for
// null.
CollectionCount collectionsOf(Thread& self, Handle bean);

void resetPeakUsage(Thread& self, Handle pool);

struct InternalThread {
  std::string name;
  int64_t cpuNanos;
};
std::vector<InternalThread> internalThreads(Thread& self);  // The compiler threads.

// The processor time of one thread, and that of the compilers among these. The caller holds the thread list's mutex,
// unless the one thread is itself.
int64_t cpuNanos(Thread& thread, bool withSystemTime);
int64_t compilerNanos(std::span<Thread* const> threads);

int64_t liveDaemonCount(Thread& self);
// Zeroes every thread's time spent blocked and waiting, and keeps the counts.
void resetWaitTimes(Thread& self);

}  // namespace moka::library::management
