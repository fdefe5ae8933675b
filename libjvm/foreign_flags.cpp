// The names of HotSpot's flags, in one list for each kind of ForeignFlag.
#include "libjvm/foreign_flags.h"

#include "runtime/base/text.h"

namespace moka {
namespace {

// Each list holds shell patterns, separated by spaces. The first list with a match decides. A flag that Moka obeys is
// never looked up here, so a pattern may cover such flags too.
constexpr std::string_view kRefused =
    "SelfDestructTimer UseJVMCICompiler AllocateHeapAt DumpSharedSpaces RequireSharedSpaces "
    "WhiteBoxAPI PauseAtStartup AbortVMOnException* PreserveAllAnnotations AlwaysLockClassLoader "
    "AllowParallelDefineClass RelaxAccessControlCheck IgnoreEmptyClassPaths PauseAtExit UseGraalJIT ReplayCompiles ";

constexpr std::string_view kAbsent =
    // Collectors and memory
    "UseEpsilonGC AggressiveHeap *ActAsServerClassMachine UseLargePages* UseHugeTLBFS "
    "UseSHM UseNUMA* UseAdaptiveSizePolicy UseGCOverheadLimit UseCondCardMark ZeroTLAB ScavengeBeforeFullGC "
    "DeferInitialCardMark MetaspaceGuardAllocations AlwaysPreTouchStacks MallocLimit "
    // Output
    "LogCompilation LogVMOutput CIPrintCompileQueue "
    "PrintAdapterHandlers PrintAssemblyOptions Print*Statistics PrintBootstrap PrintCode* PrintCompilation2 "
    "PrintExtendedThreadInfo PrintFlagsRanges PrintHeapAtSIGBREAK PrintInterpreter PrintIntrinsics PrintMethod* "
    "PrintMetaspaceStatisticsAtExit Print*NMethods PrintOptoAssembly PrintShared* PrintSignatureHandlers PrintStubCode "
    "PrintTieredEvents PrintVMOptions TraceCompilerThreads TraceJVMTI TraceSpilling TraceTypeProfile "
    "*TouchedMethods* CompilerDirectives* BCEATraceLevel TimeLinearScan ThreadPriorityVerbose "
    "DisplayVMOutputToStderr ErrorFileToStdout SuppressFatalErrorMessage ShowMessageBoxOnError PerfDataSave* "
    "ArchiveClassesAtExit DumpLoadedClassList DynamicDumpSharedSpaces RecordDynamicDumpInfo "
    "AOTCacheOutput AOTConfiguration CIPrintCompilerName LogClassLoadingCauseFor Print*AtExit "
    "ShowCarrierFrames TraceDeoptimization "
    // Checks, stress and tools
    "CheckJNICalls Verify[A-GI-Z]* DiagnoseSyncOnValueBasedClasses Stress* *ALot SafepointTimeout AbortVMOn*Timeout "
    "InjectGCWorkerCreationFailure RepeatCompilation EnableJVMCI* BootstrapJVMCI *DTrace* "
    "UseOprofile ManagementServer DumpPerfMapAtExit AbortVMOnCompilationFailure AlwaysTenure NeverTenure "
    "PrintFlagsInitial "
    // Other ways to run code
    "UseHeavyMonitors UseRTM* TrustFinalNonStaticFields AlwaysAtomicAccesses AlwaysSafeConstructors "
    "AlwaysCompileLoopMethods UseCMoveUnconditionally CriticalJNINatives AllowUserSignalHandlers AdjustStackSizeForTLS "
    "UseContainerCpuShares UseCritical*Priority UseNewCode* ForceUnreachable UseAPX "
    "EnableX86ECoreOpts UseSystemMemoryBarrier DeoptimizeOnAllocationException ";

constexpr std::string_view kIdle =
    // Collectors that cannot be chosen
    "G1* Z[A-Z]* Shenandoah* Epsilon* CMS* UseCMS* GCPauseIntervalMillis MarkStackSize* "
    "InitiatingHeapOccupancyPercent ClassUnloadingWithConcurrentMark SoftMaxHeapSize "
    "*StringDeduplication* ParallelRefProc* ReferencesPerThread GCLocker* "
    // Settings of features that are absent. The flag that turns the feature on gives the warning.
    "*BiasedLocking* UseOptoBiasInlining RTM* *JVMCI* NUMA* LargePage* PreTouchParallelChunkSize HeapDump* LogFile "
    "SafepointTimeoutDelay AbortVMOnVMOperationTimeoutDelay PauseAtStartupFile FlightRecorder* *Attach* "
    "EagerXrunInit ObjectCountCutOffPercent FullGCHeapDumpLimit Replay* "
    // The class archive and its successor, the ahead-of-time cache, and the tuning of the counters
    "*Shared* Archive* *AOT* AllowArchivingWithJavaAgent Perf[A-Z]* "
    // What goes into crash reports and logs
    "Error* ExtensiveErrorReports DumpReplayDataOnError ReplayDataFile InlineDataFile Dump*MappingsInCore LogEvents* "
    "ShowRegistersOnAssert DisplayVMOutputToStdout SerializeVMOutput AsyncLogBufferSize *Stats "
    "EnableThreadSMRStatistics CaptureBailoutInformation "
    // What Moka does in any case, or as options.cpp tells it
    "DebugNonSafepoints DebugInlinedCalls PreserveFramePointer RestoreMXCSROnJNICalls AlwaysRestoreFPU "
    // What does nothing in HotSpot on Linux
    "ForceTimeHighResolution UnguardOnExecutionViolation ExecutingUnitTests ";

constexpr std::string_view kTuning =
    // Collectors
    "*Adaptive* *PLAB* *TLAB* *GCThreads Parallel* ParGC* GC[A-Z]* MaxGC* *Survivor* *Tenur* *HeapFreeRatio "
    "*GenerationSize* MarkSweep* OldSize MinHeapDeltaBytes ErgoHeapSizeLimit HeapBaseMinAddress ShrinkHeapInSteps "
    "UseMaximumCompactionOnSystemGC ScavengeRootsInCode ReduceInitialCardMarks RefDiscoveryPolicy Heap*Compaction* "
    "HeapSearchSteps HeapSizePerGCThread NewSizeThreadIncrease BaseFootPrintEstimate *Padding PSChunkLargeArrays "
    "ProcessDistributionStride QueuedAllocationWarningCount ThresholdTolerance WorkStealing* UseCpuAllocPath "
    // Memory
    "M??MetaspaceFreeRatio M??MetaspaceExpansion Metaspace* StringTableSize SymbolTableSize AllocatePrefetch* "
    "AllocateInstancePrefetchLines Prefetch* TrimNativeHeapInterval THPStackMitigation ArrayAllocatorMallocLimit "
    "MallocMaxTestWords DynamicallyResizeSystemDictionaries UseMadvPopulateWrite "
    // Compilers
    "Tier[0-4]* Tiered[CORr]* C1* CICompilerCount* CompilationMode *CompilerThread* *CodeHeapSize "
    "InitialCodeCacheSize CodeCache* UseCodeCacheFlushing UseCodeAging UseCounterDecay *Inlin* "
    "*Intrinsic* Eliminate* *EscapeAnalysis* *Loop* PartialPeel* *SuperWord* *Vector* AVX3Threshold Optimize* Opto* "
    "*TypeProfile* UseTypeSpeculation Per*Cutoff Per*TrapLimit MaxNodeLimit NodeLimitFudgeFactor MaxTrivialSize "
    "*JumpTable* BlockLayout* RangeCheckElimination SplitIfBlocks AggressiveUnboxing ConditionalMoveLimit "
    "DontCompileHugeMethods OnStackReplacePercentage InterpreterProfilePercentage Profile* FoldStableValues "
    "ImplicitNullChecks Rewrite* UseAES UseSHA UseCLMUL UseBMI?Instructions Use*CountInstruction UseCount*Instruction "
    "UseXMM* UseUnaligned* UseFPUForSpilling UseFastStosb UseFastJNIAccessors UseNewLongLShift UseDivMod *BCEA* "
    "EstimateArgEscape AliasLevel ArrayCopyLoadStoreMaxElem InteriorEntryAlignment IncreaseFirstTierCompileThresholdAt "
    "MaxLabelRootDepth MethodFlushing MultiArrayExpandLimit *Sweep* PreferInterpreterNativeStubs ReassociateInvariants "
    "Reduce*Zeroing TrackedInitializationLimit TrapBased* UseAddressNop UseInterpreter UseStoreImmI16 UseXmm* "
    "Value*Size ValueSearchLimit IntelJccErratumMitigation UseVtableBasedCHA DominatorSearchLimit Special* "
    "ExpandSubTypeCheckAtParseTime HotMethodDetectionLimit IdealizeClearArrayNode InitArrayShortSize "
    "MinPassesBeforeFlush SpecTrapLimitExtraEntries UseBootstrapCallInfo UseIncDec UseKNLSetting UseSwitchProfiling "
    "AlwaysRecordEvolDependencies CodeEntryAlignment DelayCompilerStubsGeneration DuplicateBackedge MergeStores "
    "ReduceAllocationMerges SkipTier2IfPossible UseSecondarySupers* UseStoreStoreForCtor X86ICacheSync "
    // Threads, locks and native code
    "*Monitor* LockingMode *Deflation* *ThreadPriorit* JavaPriority* VMThreadStackSize Stack*Pages *Safepoint* "
    "UseNotificationThread UseLinuxPosixThreadCPUClocks UseFastUnorderedTimeStamps PreferContainerQuotaForCPUCount "
    "UseSignalChaining FilterSpuriousWakeups TimerSlack RestrictReservedStack DisablePrimordialThreadGuardPages "
    "Handshake* LoadExecStackDllInVMThread MaxJNILocalCapacity RegisterFinalizersAtInit DisplayVMOutput "
    "LightweightFastLockingSpins UseThreadsLockThrottleLock ServiceThreadCleanupInterval "
    "UserThreadWaitAttemptsAtExit VMContinuations DoJVMTIVirtualThreadTransitions ";

bool matchesAny(std::string_view patterns, const std::string& name) {
  while (!patterns.empty()) {
    if (matchesWildcards(takeUntil(patterns, ' '), name)) return true;
  }
  return false;
}

}  // namespace

ForeignFlag classifyForeignFlag(const std::string& name) {
  if (matchesAny(kRefused, name)) return ForeignFlag::Refused;
  if (matchesAny(kAbsent, name)) return ForeignFlag::Absent;
  if (matchesAny(kIdle, name)) return ForeignFlag::Idle;
  return matchesAny(kTuning, name) ? ForeignFlag::Tuning : ForeignFlag::Unknown;
}

}  // namespace moka
