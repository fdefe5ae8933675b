// What an agent may ask to be able to do.
#pragma once

#include <cstdint>

namespace moka::jvmti {

// In the order of the bits of jvmtiCapabilities.
enum class Capability : uint8_t {
  TagObjects,
  FieldModificationEvents,
  FieldAccessEvents,
  GetBytecodes,
  GetSyntheticAttribute,
  GetOwnedMonitorInfo,
  GetCurrentContendedMonitor,
  GetMonitorInfo,
  PopFrame,
  RedefineClasses,
  SignalThread,
  GetSourceFileName,
  GetLineNumbers,
  GetSourceDebugExtension,
  AccessLocalVariables,
  MaintainOriginalMethodOrder,
  SingleStepEvents,
  ExceptionEvents,
  FramePopEvents,
  BreakpointEvents,
  Suspend,
  RedefineAnyClass,
  GetCurrentThreadCpuTime,
  GetThreadCpuTime,
  MethodEntryEvents,
  MethodExitEvents,
  AllClassHookEvents,
  CompiledMethodLoadEvents,
  MonitorEvents,
  VmObjectAllocEvents,
  NativeMethodBindEvents,
  GarbageCollectionEvents,
  ObjectFreeEvents,
  ForceEarlyReturn,
  GetOwnedMonitorStackDepthInfo,
  GetConstantPool,
  SetNativeMethodPrefix,
  RetransformClasses,
  RetransformAnyClass,
  HeapExhaustionEvents,
  ThreadExhaustionEvents,
  EarlyVmStart,
  EarlyClassHookEvents,
  SampledObjectAllocEvents,
  VirtualThreads,
  None = 63,  // For a function or an event that needs no capability.
};

// A set of them, with one bit for each.
using Capabilities = uint64_t;

constexpr Capabilities bitOf(Capability capability) {
  return capability == Capability::None ? 0 : Capabilities{1} << static_cast<int>(capability);
}

// Whether any agent has ever had the capability. The VM keeps up whatever that needs, even if the agent gives it back.
bool wasEverAcquired(Capability capability);

}  // namespace moka::jvmti
