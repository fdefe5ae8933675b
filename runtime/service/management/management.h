// What the parts of java.lang.management share.
#pragma once

#include <array>

#include "runtime/library/support.h"

namespace moka::library::management {

inline constexpr int64_t kNanosPerMilli = 1'000'000;

// The functions that the JDK's libmanagement calls, in the order of its table.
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
  std::array<void*, static_cast<size_t>(Function::Count)> slots{};

  template <auto Implementation>
  void set(Function function) {
    slots[static_cast<size_t>(function)] = reinterpret_cast<void*>(jni::Entry<Implementation>::exported());
  }
};

void addFlagFunctions(FunctionTable& table);
void addMemoryFunctions(FunctionTable& table);
void addThreadFunctions(FunctionTable& table);

// For a GarbageCollectorMXBean; for null, the sum over all of them.
CollectionCount collectionsOf(Thread& self, Handle bean);

void resetPeakUsage(Thread& self, Handle pool);

struct InternalThread {
  std::string name;
  int64_t cpuNanos;
};
std::vector<InternalThread> internalThreads(Thread& self);  // Those of the compilers.

int64_t liveDaemonCount(Thread& self);
void resetWaitTimes(Thread& self);

}  // namespace moka::library::management
