#include "tools/libjvm/foreign_flags.h"

#include <fnmatch.h>

#include "runtime/base/text.h"

namespace moka {
namespace {

// Each list holds shell patterns. A flag that Moka has itself never gets here.
constexpr std::string_view kRefused =
    "StartFlightRecording SelfDestructTimer UseJVMCICompiler AllocateHeapAt DumpSharedSpaces RequireSharedSpaces "
    "WhiteBoxAPI PauseAtStartup AbortVMOnException* PreserveAllAnnotations AlwaysLockClassLoader "
    "AllowParallelDefineClass RelaxAccessControlCheck IgnoreEmptyClassPaths PauseAtExit ";

constexpr std::string_view kUnheeded =
    "UseG1GC UseZGC UseShenandoahGC UseEpsilonGC HeapDumpOnOutOfMemoryError HeapDumpBeforeFullGC "
    "HeapDumpAfterFullGC OnError LogCompilation LogVMOutput CheckJNICalls ArchiveClassesAtExit DumpLoadedClassList "
    "CompilerDirectivesFile StartAttachListener EnableJVMCI PrintOptoAssembly PrintCodeCache* "
    "PrintNMTStatistics PrintStringTableStatistics PrintTieredEvents PrintIntrinsics "
    "PrintInterpreter PrintStubCode PrintNMethods PrintMethodData PrintVMOptions PrintFlagsRanges PrintCompilation2 "
    "PrintMetaspaceStatisticsAtExit PrintCodeHeapAnalytics *TouchedMethods* DiagnoseSyncOnValueBasedClasses "
    "TraceJVMTI ";

constexpr std::string_view kTuning =
    // Collectors
    "G1* Z[A-Z]* Shenandoah* Epsilon* *Adaptive* *PLAB* *TLAB* *NUMA* *GCThreads Parallel* ParGC* GC[A-Z]* MaxGC* "
    "*Survivor* *Tenur* *HeapFreeRatio *GenerationSize* MarkSweep* MarkStackSize* *StringDeduplication* "
    "MaxNewSize OldSize MinHeapSize SoftMaxHeapSize MinHeapDeltaBytes ErgoHeapSizeLimit HeapBaseMinAddress "
    "InitiatingHeapOccupancyPercent ExplicitGCInvokesConcurrent ScavengeBeforeFullGC "
    "ShrinkHeapInSteps UseGCOverheadLimit AggressiveHeap UseCondCardMark UseMaximumCompactionOnSystemGC "
    "ScavengeRootsInCode ReduceInitialCardMarks RefDiscoveryPolicy ReferencesPerThread *ActAsServerClassMachine "
    "Heap*Compaction* HeapSearchSteps HeapSizePerGCThread NewSizeThreadIncrease BaseFootPrintEstimate *Padding "
    "PSChunkLargeArrays ProcessDistributionStride QueuedAllocationWarningCount ThresholdTolerance WorkStealing* "
    // Memory
    "AlwaysPreTouch *LargePage* UseTransparentHugePages UseHugeTLBFS UseSHM ObjectAlignmentInBytes "
    "UseCompressedClassPointers CompressedClassSpaceSize M??MetaspaceFreeRatio M??MetaspaceExpansion "
    "MetaspaceReclaimPolicy ClassUnloadingWithConcurrentMark CompactStrings StringTableSize SymbolTableSize "
    "*Contended* "
    "AllocatePrefetch* AllocateInstancePrefetchLines Prefetch* TrimNativeHeapInterval NativeMemoryTracking "
    "UseEmptySlotsInSupers PreTouchParallelChunkSize THPStackMitigation "
    // Compilers
    "Tier[0-4]* Tiered[CORr]* C1* CICompilerCount* CompileThreshold CompilationMode *CompilerThread* *CodeHeapSize "
    "SegmentedCodeCache InitialCodeCacheSize CodeCache* UseCodeCacheFlushing UseCodeAging UseCounterDecay *Inlin* "
    "*Intrinsic* Eliminate* *EscapeAnalysis* Loop* UseLoop* UseCountedLoopSafepoints UseProfiledLoopPredicate "
    "PartialPeel* *SuperWord* *Vector* AVX3Threshold Optimize* Opto* *TypeProfile* UseTypeSpeculation Per*Cutoff "
    "Per*TrapLimit MaxNodeLimit NodeLimitFudgeFactor MaxTrivialSize *JumpTable* BlockLayout* RangeCheckElimination "
    "SplitIfBlocks AggressiveUnboxing ConditionalMoveLimit UseCMoveUnconditionally DontCompileHugeMethods "
    "OnStackReplacePercentage InterpreterProfilePercentage ProfileInterpreter TrustFinalNonStaticFields "
    "FoldStableValues AlwaysAtomicAccesses ImplicitNullChecks Rewrite* Stress[CGIL][CG]* StressSeed UseSSE UseAES "
    "UseSHA UseFMA UseCLMUL UseBMI?Instructions Use*CountInstruction UseCount*Instruction UseXMM* UseUnaligned* "
    "UseFPUForSpilling UseFastStosb UseFastJNIAccessors UseNewLongLShift UseDivMod *RTM* *JVMCI* "
    "*BCEA* EstimateArgEscape AliasLevel AlwaysCompileLoopMethods ArrayCopyLoadStoreMaxElem InteriorEntryAlignment "
    "IncreaseFirstTierCompileThresholdAt MaxLabelRootDepth MaxLoopPad MethodFlushing MultiArrayExpandLimit *Sweep* "
    "NumberOfLoopInstrToAlign PreferInterpreterNativeStubs ProfileMaturityPercentage ReassociateInvariants "
    "Reduce*Zeroing TimeLinearScan TrackedInitializationLimit TrapBased* UseAddressNop UseInterpreter UseStoreImmI16 "
    "UseXmm* Value*Size ValueSearchLimit IntelJccErratumMitigation UseVtableBasedCHA AlwaysSafeConstructors "
    // Threads and locks
    "*BiasedLocking* UseHeavyMonitors Monitor* *DeflationInterval *ThreadPriorit* JavaPriority* VMThreadStackSize "
    "Stack*Pages *Safepoint* DontYieldALot UseNotificationThread UseLinuxPosixThreadCPUClocks "
    "UseFastUnorderedTimeStamps UseContainerCpuShares PreferContainerQuotaForCPUCount AllowUserSignalHandlers "
    "UseSignalChaining hashCode AdjustStackSizeForTLS FilterSpuriousWakeups ForceTimeHighResolution TimerSlack "
    "RestrictReservedStack DisablePrimordialThreadGuardPages Handshake* "
    // Class data sharing, monitoring and diagnostics
    "*Shared* UsePerfData PerfData* *Attach* EnableDynamicAgentLoading FlightRecorder* *DTrace* HeapDump* Error* "
    "ExtensiveErrorReports CreateCoredumpOnCrash ShowMessageBoxOnError SuppressFatalErrorMessage "
    "DumpReplayDataOnError ReplayDataFile LogFile LogEvents* DisplayVMOutput* PrintAssemblyOptions "
    "PrintHeapAtSIGBREAK PrintExtendedThreadInfo AsyncLogBufferSize PreserveFramePointer DebugInlinedCalls "
    "JavaMonitorsInStackTrace Verify*GC VerifyMethodHandles CriticalJNINatives RestoreMXCSROnJNICalls "
    "AllowRedefinitionToAddDeleteMethods AlwaysRestoreFPU EagerXrunInit ExecutingUnitTests LoadExecStackDllInVMThread "
    "MaxJNILocalCapacity PerfAllow* PerfBypass* PerfMax* RecordDynamicDumpInfo RegisterFinalizersAtInit UseOprofile "
    "UnguardOnExecutionViolation ManagementServer DumpPerfMapAtExit ";

bool matchesAny(std::string_view patterns, const std::string& name) {
  while (!patterns.empty()) {
    if (fnmatch(std::string(takeUntil(patterns, ' ')).c_str(), name.c_str(), 0) == 0) return true;
  }
  return false;
}

}  // namespace

ForeignFlag classifyForeignFlag(const std::string& name) {
  if (matchesAny(kRefused, name)) return ForeignFlag::Refused;
  if (matchesAny(kUnheeded, name)) return ForeignFlag::Unheeded;
  return matchesAny(kTuning, name) ? ForeignFlag::Tuning : ForeignFlag::Unknown;
}

}  // namespace moka
