// HotSpot's -XX flags that launchers and libraries read, but that steer nothing in Moka.
#pragma once

#include "runtime/base/flags.h"

namespace moka::flags {

// clang-format off
// A fixed flag says what is true of Moka, whatever the options ask. Its value is computed once the others are final.
#define MOKA_FIXED_FLAGS(X) \
  /* Objects */ \
  X(Bool, UseCompactObjectHeaders, true, "On: an object's header is 8 bytes") \
  X(Bool, UseCompressedClassPointers, true, "On: a header holds its class in 4 bytes") \
  X(Int, ObjectAlignmentInBytes, 8, "Objects are aligned to 8 bytes") \
  X(Bool, UseEmptySlotsInSupers, CompactFields, "Follows CompactFields") \
  X(Bool, UseBiasedLocking, false, "Off: no lock is biased") \
  X(Bool, UseHeavyMonitors, false, "Off: an uncontended lock needs no monitor") \
  X(Bool, UseStringDeduplication, false, "Off: equal strings are not merged") \
  /* Collectors */ \
  X(Bool, UseG1GC, false, "Off: there is no G1") \
  X(Bool, UseZGC, false, "Off: there is no ZGC") \
  X(Bool, UseShenandoahGC, false, "Off: there is no Shenandoah") \
  X(Bool, UseEpsilonGC, false, "Off: there is no Epsilon") \
  X(Size, G1HeapRegionSize, 0, "0: the heap has no regions") \
  X(Int, ConcGCThreads, 0, "0: no collector runs beside the program") \
  X(Bool, ExplicitGCInvokesConcurrent, false, "Off: System.gc() is a pause") \
  X(Bool, UseGCOverheadLimit, false, "Off: only a full heap gives OutOfMemoryError") \
  X(Bool, ParallelRefProcEnabled, false, "Off: one worker processes references") \
  X(Size, MinHeapSize, InitialHeapSize, "Follows InitialHeapSize") \
  X(Bool, UseLargePages, false, "Off: the heap takes no pages from hugetlbfs") \
  X(Bool, UseTransparentHugePages, true, "On: the heap asks the kernel for huge pages") \
  X(Bool, UseNUMA, false, "Off: the heap ignores memory nodes") \
  X(Bool, UseCondCardMark, false, "Off: a card is marked without being read") \
  /* Compilers */ \
  X(Bool, UseCompiler, mode != Mode::Interpreted, "Off under -Xint") \
  X(Int, CICompilerCount, TieredCompilation && TieredStopAtLevel == 4 ? 2 : 1, "One thread for each back end in use") \
  X(Bool, SegmentedCodeCache, false, "Off: all code shares one cache") \
  X(Bool, UseCodeCacheFlushing, true, "On: a full code cache evicts code") \
  X(Bool, UseInterpreter, true, "On: there is always an interpreter") \
  X(Bool, Inline, true, "On: MaxInlineSize and its relatives limit inlining") \
  X(Bool, UseSuperWord, TieredStopAtLevel == 4, "Whether there is a level 4, which vectorises loops") \
  X(Bool, UseCountedLoopSafepoints, true, "On: a long loop polls") \
  X(Bool, PreserveFramePointer, true, "On: every frame is on the rbp chain") \
  X(Int, UseSSE, 4, "4: the processor must have SSE 4.2") \
  X(Bool, UseFMA, UseAVX > 0 && __builtin_cpu_supports("fma"), "Whether fused multiply-add instructions may be used") \
  X(Int, MaxVectorSize, UseAVX == 3 ? 64 : UseAVX > 0 ? 32 : 16, "The bytes of the widest register that UseAVX allows") \
  X(Bool, EnableJVMCI, false, "Off: there is no compiler interface for Java") \
  X(Bool, UseJVMCICompiler, false, "Off: there is no compiler written in Java") \
  /* The process and its tools */ \
  X(Bool, CheckJNICalls, false, "Off: the arguments of JNI functions are not checked") \
  X(Int, ThreadPriorityPolicy, 0, "0: priorities are not passed to the kernel") \
  X(Bool, UseSharedSpaces, false, "Off: there is no class archive") \
  X(Bool, DisableAttachMechanism, true, "On: no tool can attach") \
  X(Bool, EnableDynamicAgentLoading, false, "Off: there are no agents") \
  X(Bool, FlightRecorder, false, "Off: there is no Flight Recorder") \
  X(Bool, UsePerfData, true, "On: the process can read its own counters") \
  X(Bool, PerfDisableSharedMem, true, "On: no other process can read them") \
  X(String, NativeMemoryTracking, "off", "off: native memory is not tracked")

// A recorded flag keeps the value that it is given, so that a program which sets it can read it back.
#define MOKA_RECORDED_FLAGS(X) \
  X(Bool, HeapDumpOnOutOfMemoryError, false, "Only recorded: there are no heap dumps") \
  X(Bool, HeapDumpBeforeFullGC, false, "Only recorded") \
  X(Bool, HeapDumpAfterFullGC, false, "Only recorded") \
  X(String, HeapDumpPath, "", "Only recorded") \
  X(Int, HeapDumpGzipLevel, 0, "Only recorded") \
  X(Int, MinHeapFreeRatio, 40, "Only recorded: the heap is sized by its live data") \
  X(Int, MaxHeapFreeRatio, 70, "Only recorded") \
  X(Size, SoftMaxHeapSize, 0, "Only recorded") \
  X(Size, CompressedClassSpaceSize, 1 << 30, "Only recorded: MaxMetaspaceSize limits all metadata") \
  X(Int, MaxGCPauseMillis, 200, "Only recorded: no collector has a pause goal") \
  X(Int, InitiatingHeapOccupancyPercent, 45, "Only recorded: it tunes G1") \
  X(Int, G1ReservePercent, 10, "Only recorded") \
  X(Int, G1PeriodicGCInterval, 0, "Only recorded") \
  X(Double, G1PeriodicGCSystemLoadThreshold, 0, "Only recorded")
// clang-format on

#define X(type, name, value, help) inline type name{};
MOKA_FIXED_FLAGS(X)
#undef X

#define X(type, name, value, help) inline type name = value;
MOKA_RECORDED_FLAGS(X)
#undef X

}  // namespace moka::flags
