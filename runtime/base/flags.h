// The table of all -XX flags. Each row becomes a variable that the VM reads, such as flags::MaxInlineSize. Parsing,
// range errors, -XX:+PrintFlagsFinal, the management bean and docs/flags.md come from the same rows, through
// flag_table.h.
//
// A row is X(type, name, default, range, traits, help).
//
//   range    kAny, atLeast(min) or between(min, max). Range, in flag_table.h, has ways to refine these.
//   traits   One of
//              kObeyed      The VM does what the flag says.
//              kFixed       A flag of HotSpot's that programs read to learn about the VM. It says what is true of Moka,
//                           whatever the options ask. flag_rules.cpp computes those that depend on other flags.
//              kRecorded    The flag has no effect, but keeps its value, so that a program can read back what it set.
//            to which `| kManageable` is added if HotSpotDiagnosticMXBean may change the flag while the VM runs.
//
// The other flags are set before the VM starts, and are constant afterwards.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace moka::flags {

using Bool = bool;
using Int = int64_t;    // Never negative.
using Size = size_t;    // Takes the suffixes k, m, g and t.
using Double = double;  // Never negative.
using String = std::string_view;

inline constexpr Size kSmallestHeap = 2 << 20;
inline constexpr Size kMinTlabSize = 2048;

// clang-format off
#define MOKA_FLAGS(SECTION, X) \
  SECTION("Options") \
  X(Bool, PrintFlagsFinal, false, kAny, kObeyed, \
    "Print every flag with its value and origin") \
  X(Bool, IgnoreUnrecognizedVMOptions, false, kAny, kObeyed, \
    "Skip unknown options instead of refusing to start") \
  X(Bool, UnlockDiagnosticVMOptions, false, kAny, kObeyed, \
    "Accepted for compatibility: no flag is locked") \
  X(Bool, UnlockExperimentalVMOptions, false, kAny, kObeyed, \
    "Accepted for compatibility: no flag is locked") \
  SECTION("The runtime") \
  X(Size, ThreadStackSize, 1024, between(136, 1 << 20).orZero().refusedWith(kBadStackSize), kObeyed, \
    "Stack size of a Java thread in kilobytes (-Xss)") \
  X(Size, MaxDirectMemorySize, 0, kAny, kObeyed, \
    "Limit on direct buffers in bytes; 0 means the maximum heap size") \
  X(Int, ActiveProcessorCount, 0, kAny, kObeyed, \
    "The number of processors to assume; 0 asks the system") \
  X(Int, MaxJavaStackTraceDepth, 1024, kAny, kObeyed, \
    "The most frames that an exception records; 0 means all") \
  X(Bool, ShowCodeDetailsInExceptionMessages, true, kAny, kObeyed | kManageable, \
    "Say what was null in a NullPointerException") \
  X(Bool, OmitStackTraceInFastThrow, true, kAny, kObeyed, \
    "Allow hot implicit exceptions to have no stack trace") \
  X(Bool, ShowHiddenFrames, false, kAny, kObeyed, \
    "Include lambda and method handle frames in stack traces") \
  X(Bool, ShowCarrierFrames, false, kAny, kObeyed, \
    "Include the carrier's frames in the stack trace of a virtual thread's exception") \
  X(Bool, VerifyRules, false, kAny, kObeyed, \
    "Check the VM's own rules on safepoints and locks; StressGC and StressDeopt imply it") \
  SECTION("The heap") \
  X(Size, MaxHeapSize, 0, atLeast(kSmallestHeap).orZero().refusedWith(kHeapTooSmall), kObeyed, \
    "Maximum heap size in bytes (-Xmx); by default a quarter of memory") \
  X(Size, InitialHeapSize, 0, kAny, kObeyed, \
    "Initial heap size in bytes (-Xms); by default 1/64 of memory") \
  X(Size, NewSize, 0, kAny, kObeyed, \
    "Size of the young generation in bytes (-Xmn); 0 lets the collector choose") \
  X(Bool, UseCompressedOops, true, kAny, kObeyed, \
    "Store references in 32 bits when the heap allows it") \
  X(Bool, UseTLAB, true, kAny, kObeyed, \
    "Allocate from thread-local buffers") \
  X(Bool, DisableExplicitGC, false, kAny, kObeyed, \
    "Make System.gc() do nothing") \
  X(Int, SoftRefLRUPolicyMSPerMB, 1000, kAny, kObeyed, \
    "Milliseconds that an unused soft reference lives per free megabyte") \
  X(Bool, VerifyHeap, false, kAny, kObeyed, \
    "Check the heap before and after each collection") \
  X(Size, StressGC, 0, kAny, kObeyed, \
    "Collect after every N bytes, every 50th time fully, and poison what is freed") \
  X(Bool, StressConcurrentGC, false, kAny, kObeyed, \
    "Make the concurrent collector mark all the time, move all it can, pause at random and miss deadlines") \
  SECTION("Compilation policy") \
  X(Bool, TieredCompilation, true, kAny, kObeyed, \
    "Use the baseline compiler between the interpreter and LLVM") \
  X(Int, TieredStopAtLevel, 4, between(0, 4), kObeyed, \
    "The highest level to compile at, from 0 to 4") \
  X(Double, CompileThresholdScaling, 1.0, kAny, kObeyed, \
    "Multiply every compilation threshold by this") \
  X(Bool, BackgroundCompilation, true, kAny, kObeyed, \
    "Keep running while a method is compiled (-Xbatch turns it off)") \
  X(Bool, UseOnStackReplacement, true, kAny, kObeyed, \
    "Move a running loop into compiled code") \
  X(Size, ReservedCodeCacheSize, 240 << 20, between(2 << 20, 2L << 30), kObeyed, \
    "Address space for compiled code in bytes") \
  SECTION("The AOT cache") \
  X(String, AOTMode, "auto", kAny, kObeyed, \
    "auto uses the cache and adds to it, record also finishes the pending compilations at exit, off does neither") \
  X(String, AOTCache, "", kAny, kObeyed, \
    "The cache's folder; by default moka/aot in the user's cache folder") \
  X(Size, StressAddressShift, 0, between(0, 1 << 30).inStepsOf(2 << 20), kObeyed, \
    "Put metadata and code this many bytes higher, to test that saved code holds no stale address") \
  SECTION("The compilers") \
  X(Int, UseAVX, 3, between(0, 3), kObeyed, \
    "The highest vector extension to use: 0 SSE, 1 AVX, 2 AVX2, 3 AVX-512") \
  X(Int, MaxInlineSize, 35, kAny, kObeyed, \
    "The largest method to inline at any call site, in bytecode bytes") \
  X(Int, FreqInlineSize, 325, kAny, kObeyed, \
    "The largest method to inline at a hot call site, in bytecode bytes") \
  X(Int, MaxInlineLevel, 15, kAny, kObeyed, \
    "The deepest nesting of inlined calls") \
  X(String, DisablePasses, "", kAny, kObeyed, \
    "Comma-separated optimiser passes to skip") \
  X(Bool, VerifyIR, false, kAny, kObeyed, \
    "Check the IR after each pass") \
  X(Bool, AbortOnBailout, false, kAny, kObeyed, \
    "Fail when a compiler gives up on a method") \
  X(Int, StressDeopt, 0, kAny, kObeyed, \
    "Deoptimise the running frame at every Nth poll, keeping its code") \
  SECTION("Escape analysis") \
  X(Bool, DoEscapeAnalysis, true, kAny, kObeyed, \
    "Find the objects that never leave a method, at levels 3 and 4") \
  X(Bool, EliminateAllocations, true, kAny, kObeyed, \
    "Replace an object that does not escape by its fields") \
  X(Bool, UseBiasedLocking, false, kAny, kObeyed, \
    "Let the only thread that takes a lock do so with no atomic instruction") \
  X(Bool, EliminateLocks, true, kAny, kObeyed, \
    "Leave out the locking of an object that does not escape") \
  X(Bool, PartialEscapeAnalysis, true, kAny, kObeyed, \
    "Allocate an object only on the paths where it escapes") \
  X(Bool, UseStackAllocation, true, kAny, kObeyed, \
    "Put an object that needs an address but dies with its frame on a stack") \
  X(Bool, PrintEscapeAnalysis, false, kAny, kObeyed, \
    "Print the fate of each allocation site, and the reason") \
  SECTION("Watching the compilers") \
  X(Bool, PrintCompilation, false, kAny, kObeyed, \
    "Print a line for each compilation") \
  X(Bool, PrintDeoptimization, false, kAny, kObeyed, \
    "Print a line for each deoptimisation") \
  X(Bool, PrintInlining, false, kAny, kObeyed, \
    "Print each inlining decision") \
  X(String, PrintIR, "", kAny, kObeyed, \
    "Comma-separated passes after which to print the IR") \
  X(Bool, PrintLLVM, false, kAny, kObeyed, \
    "Print the LLVM IR of level 4 compilations") \
  X(Bool, PrintLLVMInput, false, kAny, kObeyed, \
    "Print the LLVM IR of level 4 compilations before LLVM's passes, as its opt takes it") \
  X(String, PrintFilter, "", kAny, kObeyed, \
    "Print only for methods that match Class::method, with * as a wildcard") \
  X(Bool, CITime, false, kAny, kObeyed, \
    "Print the time spent in the compilers at exit") \
  X(Bool, PerfMap, false, kAny, kObeyed, \
    "Name generated code for perf in /tmp/perf-PID.map") \
  /* These have HotSpot's names, in which tier 3 is the first compiled code and tier 4 the best. */ \
  /* jit/policy/thresholds.h spreads them over Moka's levels. */ \
  SECTION("Compilation thresholds") \
  X(Int, Tier3InvocationThreshold, 200, kAny, kObeyed, \
    "Interpreted calls before a method is compiled") \
  X(Int, Tier3BackEdgeThreshold, 2'000, kAny, kObeyed, \
    "Interpreted loop turns before a method is compiled") \
  X(Int, Tier3CompileThreshold, 0, kAny, kObeyed, \
    "Unless 0, an upper limit on both of those") \
  X(Int, Tier2CompileThreshold, 0, kAny, kObeyed, \
    "Calls at level 2 before a method goes to level 3; 0 is 1/11 of Tier4InvocationThreshold") \
  X(Int, Tier2BackEdgeThreshold, 0, kAny, kObeyed, \
    "Loop turns at level 2 before a method goes to level 3; 0 is 3/23 of Tier4BackEdgeThreshold") \
  X(Int, Tier4InvocationThreshold, 16'500, kAny, kObeyed, \
    "Calls at levels 2 and 3 together before a method goes to level 4") \
  X(Int, Tier4BackEdgeThreshold, 115'000, kAny, kObeyed, \
    "Loop turns at levels 2 and 3 together before a method goes to level 4") \
  X(Int, Tier4CompileThreshold, 0, kAny, kObeyed, \
    "Unless 0, an upper limit on both of those") \
  X(Int, CompileThreshold, 5'200, kAny, kObeyed, \
    "Interpreted calls before compiling, with -XX:-TieredCompilation or only level 1") \
  SECTION("Collectors and object layout") \
  X(Bool, UseSerialGC, false, kAny, kObeyed, \
    "Copy the young generation and compact the old, on one thread") \
  X(Bool, UseParallelGC, false, kAny, kObeyed, \
    "Copy the young generation and compact the old, on several threads") \
  X(Bool, UseMarkSweepGC, false, kAny, kObeyed, \
    "Keep the old generation on free lists, and compact it only if it fragments") \
  X(Bool, UseConcurrentGC, false, kAny, kObeyed, \
    "Mark the old generation while the program runs, and keep every pause short") \
  X(Bool, UseG1GC, false, kAny, kObeyed, \
    "Choose the concurrent collector, unless another is chosen; reads back as off") \
  X(Bool, UseZGC, false, kAny, kObeyed, \
    "The same") \
  X(Bool, UseShenandoahGC, false, kAny, kObeyed, \
    "The same") \
  X(Bool, UseConcMarkSweepGC, false, kAny, kObeyed, \
    "The same") \
  X(Int, MaxGCPauseMillis, 10, atLeast(1), kObeyed, \
    "The concurrent collector's goal for its longest pause") \
  X(Bool, ExplicitGCInvokesConcurrent, true, kAny, kObeyed, \
    "With that collector, let other threads run during System.gc()") \
  X(Int, ConcGCThreads, 0, kAny, kObeyed, \
    "Threads that mark beside the program, at most 256; 0 follows the processors") \
  X(Int, ParallelGCThreads, 0, kAny, kObeyed, \
    "Threads that share a pause of the parallel or concurrent collector, at most 256; 0 follows the processors") \
  X(Int, NewRatio, 2, atLeast(1), kObeyed, \
    "The old generation's size over the young one's; unless it is set, only the limits are so") \
  X(Size, MaxNewSize, 0, kAny, kObeyed, \
    "The most that the young generation may grow to in bytes; 0 follows NewRatio") \
  X(Bool, AlwaysPreTouch, false, kAny, kObeyed, \
    "Touch the initial heap's pages at start-up, and never give heap pages back") \
  X(Int, SurvivorRatio, 4, atLeast(1), kObeyed, \
    "Eden's size over that of one survivor space") \
  X(Int, MaxTenuringThreshold, 6, between(0, 16), kObeyed, \
    "The most young collections that an object survives unpromoted; 16 means any number") \
  X(Size, PretenureSizeThreshold, 0, kAny, kObeyed, \
    "Allocate larger objects in the old generation; 0 lets the collector choose") \
  X(Size, TLABSize, 0, atLeast(kMinTlabSize).orZero(), kObeyed, \
    "A thread's first and smallest allocation buffer in bytes; 0 lets the collector choose") \
  X(Bool, ResizeTLAB, true, kAny, kObeyed, \
    "Give larger buffers to a thread that allocates much") \
  X(Bool, PrintClassHistogram, false, kAny, kObeyed | kManageable, \
    "Follow the thread dump of SIGQUIT with the live objects of each class") \
  X(Bool, CompactFields, true, kAny, kObeyed, \
    "Let narrow fields fill gaps, also those of a superclass") \
  X(Int, FieldsAllocationStyle, 1, between(0, 2), kObeyed, \
    "A class's references go 0 first, 1 last, or 2 next to its superclass's") \
  X(Bool, EnableContended, true, kAny, kObeyed, \
    "Pad the fields and classes that are marked @Contended") \
  X(Bool, RestrictContended, true, kAny, kObeyed, \
    "Obey @Contended only in the JDK's own classes") \
  X(Int, ContendedPaddingWidth, 128, between(0, 8192).inStepsOf(8), kObeyed, \
    "The bytes of that padding: a multiple of 8, up to 8192") \
  X(Bool, CompactStrings, true, kAny, kObeyed, \
    "Store a string in one byte for each character, if all are in Latin-1") \
  X(Int, hashCode, 5, kAny, kObeyed, \
    "Identity hashes: 2 makes them all 1, 3 counts up from 1, and 0 and 5 scatter them") \
  X(Bool, PrintGC, false, kAny, kObeyed, \
    "Log each collection, as -Xlog:gc does") \
  X(Bool, PrintGCDetails, false, kAny, kObeyed, \
    "Log each collection in detail, as -Xlog:gc* does") \
  X(String, PrintFieldLayout, "", kAny, kObeyed, \
    "Draw the classes that match these comma-separated names, with * as a wildcard") \
  SECTION("The process and its classes") \
  X(Bool, UseContainerSupport, true, kAny, kObeyed, \
    "Respect the memory and CPU limits of the process's control groups") \
  X(Size, MaxRAM, 0, kAny, kObeyed, \
    "The memory to assume when sizing the heap; 0 asks the system") \
  X(Double, MaxRAMPercentage, 25, between(0, 100).refusedWith(kBadRamShare), kObeyed, \
    "The default maximum heap size, as a percentage of memory") \
  X(Double, MinRAMPercentage, 50, between(0, 100).refusedWith(kBadRamShare), kObeyed, \
    "The same, where that gives less than 125m") \
  X(Double, InitialRAMPercentage, 1.5625, between(0, 100).refusedWith(kBadRamShare), kObeyed, \
    "The default initial heap size, as a percentage of memory") \
  X(Size, MetaspaceSize, 21 << 20, kAny, kObeyed, \
    "Bytes of class metadata at which to first look for classes to unload") \
  X(Size, MaxMetaspaceSize, 0, kAny, kObeyed, \
    "Limit on class metadata in bytes; 0 means none") \
  X(Bool, ClassUnloading, true, kAny, kObeyed, \
    "Unload classes with their loader (-Xnoclassgc turns it off)") \
  X(Bool, BytecodeVerificationLocal, false, kAny, kObeyed, \
    "Verify the classes of the boot loader (-Xverify:all)") \
  X(Bool, BytecodeVerificationRemote, true, kAny, kObeyed, \
    "Verify the classes of other loaders (-Xverify:none turns it off)") \
  X(Bool, ExitOnOutOfMemoryError, false, kAny, kObeyed, \
    "Exit with status 3 when the heap or metadata runs out") \
  X(Bool, CrashOnOutOfMemoryError, false, kAny, kObeyed, \
    "Abort when the heap or metadata runs out") \
  X(String, OnOutOfMemoryError, "", kAny, kObeyed, \
    "A shell command to run the first time that happens; %p is the process id") \
  X(String, ErrorFile, "", kAny, kObeyed, \
    "Where a crash report goes, by default hs_err_pid%p.log; %p is the process id") \
  X(String, OnError, "", kAny, kObeyed, \
    "A shell command to run after a crash report; %p is the process id") \
  X(Bool, CreateCoredumpOnCrash, true, kAny, kObeyed, \
    "End a crash with SIGABRT, which may dump core, and not with status 1") \
  X(Bool, MaxFDLimit, true, kAny, kObeyed, \
    "Raise the limit on open files to its maximum") \
  X(Bool, ReduceSignalUsage, false, kAny, kObeyed, \
    "Leave SIGHUP, SIGINT, SIGTERM and SIGQUIT alone (-Xrs)") \
  X(Bool, PrintConcurrentLocks, false, kAny, kObeyed | kManageable, \
    "List the java.util.concurrent locks of each thread in a thread dump") \
  X(Int, AutoBoxCacheMax, 128, kAny, kObeyed, \
    "The largest Integer that boxing caches, if set") \
  X(Bool, StackTraceInThrowable, true, kAny, kObeyed, \
    "Record a stack trace in each exception") \
  X(Bool, PrintAssembly, false, kAny, kObeyed, \
    "Print the machine code of each compilation") \
  X(Bool, PrintWarnings, true, kAny, kObeyed, \
    "Warn of options that are accepted but not obeyed") \
  X(Bool, PrintFlagsWithComments, false, kAny, kObeyed, \
    "Print what PrintFlagsFinal does, with each flag's help") \
  X(Bool, PrintCommandLineFlags, false, kAny, kObeyed, \
    "Print the heap sizes and the flags that were set") \
  SECTION("Monitoring and heap dumps") \
  X(Bool, UsePerfData, true, kAny, kObeyed, \
    "Keep the counters for jps and jstat up to date") \
  X(Bool, PerfDisableSharedMem, false, kAny, kObeyed, \
    "Keep those counters from other processes: no file in /tmp/hsperfdata_USER") \
  X(Bool, DisableAttachMechanism, false, kAny, kObeyed, \
    "Let no tool attach, such as jcmd or jstack") \
  X(Bool, EnableDynamicAgentLoading, true, kAny, kObeyed, \
    "Let a tool that has attached load an agent") \
  X(Bool, AllowRedefinitionToAddDeleteMethods, false, kAny, kObeyed, \
    "Let an agent or a debugger add and delete private methods that are static or final") \
  X(String, NativeMemoryTracking, "off", kAny, kObeyed, \
    "off, summary or detail; the last two let jcmd VM.native_memory report") \
  X(Bool, StartAttachListener, false, kAny, kObeyed, \
    "Listen for tools from the start, and not only once one has signalled") \
  X(Bool, HeapDumpOnOutOfMemoryError, false, kAny, kObeyed | kManageable, \
    "Dump the heap the first time that it, or the metadata, runs out") \
  X(Bool, HeapDumpBeforeFullGC, false, kAny, kObeyed | kManageable, \
    "Dump the heap before each full collection") \
  X(Bool, HeapDumpAfterFullGC, false, kAny, kObeyed | kManageable, \
    "Dump the heap after each full collection") \
  X(String, HeapDumpPath, "", kAny, kObeyed | kManageable, \
    "The file or folder for those dumps, by default java_pid%p.hprof; %p is the process id") \
  X(Int, HeapDumpGzipLevel, 0, between(0, 9), kObeyed | kManageable, \
    "Compress those dumps, from 1 (fastest) to 9 (smallest); 0 does not") \
  SECTION("Experiments on the compilers") \
  X(String, Passes, "", kAny, kObeyed, \
    "Comma-separated passes to run at levels 3 and 4; `default` stands for the usual ones") \
  X(String, LLVMPipeline, "", kAny, kObeyed, \
    "The passes that optimise level 4, in the syntax of LLVM's opt -passes; `moka` stands for the usual ones") \
  X(String, LLVMPlugin, "", kAny, kObeyed, \
    "Load this plugin of LLVM passes, for LLVMPipeline to name") \
  X(String, SaveReplays, "", kAny, kObeyed, \
    "Save each compilation that matches PrintFilter in this folder, for moka-opt --replay") \
  X(String, EventLog, "", kAny, kObeyed, \
    "Write what the compilers and the collector do to this file, as JSON Lines") \
  X(String, Report, "", kAny, kObeyed, \
    "Write a page about the hot methods and their compilation to this HTML file at exit") \
  X(String, SaveProfile, "", kAny, kObeyed, \
    "Write the methods' profiles to this file at exit") \
  X(String, LoadProfile, "", kAny, kObeyed, \
    "Start from the profiles in this file, and compile its hot methods early") \
  X(String, CompileTheWorld, "", kAny, kObeyed, \
    "Compile every method of this module or jar at the highest level, and exit") \
  X(Double, CompileTimeLimit, 120, kAny, kObeyed, \
    "Seconds of CPU time after which a compilation is given up; 0 means no limit") \
  SECTION("Flags that describe Moka") \
  /* Objects */ \
  X(Bool, UseCompactObjectHeaders, true, kAny, kFixed, \
    "On: an object's header is 8 bytes") \
  X(Bool, UseCompressedClassPointers, true, kAny, kFixed, \
    "On: a header holds its class in 4 bytes") \
  X(Int, ObjectAlignmentInBytes, 8, kAny, kFixed, \
    "Objects are aligned to 8 bytes") \
  X(Bool, UseEmptySlotsInSupers, true, kAny, kFixed, \
    "Follows CompactFields") \
  X(Bool, UseHeavyMonitors, false, kAny, kFixed, \
    "Off: an uncontended lock needs no monitor") \
  X(Int, LockingMode, 2, kAny, kFixed, \
    "2: a thread keeps its uncontended locks on a lock stack") \
  X(Bool, VMContinuations, true, kAny, kFixed, \
    "On: a virtual thread can leave its carrier") \
  X(Bool, UseStringDeduplication, false, kAny, kFixed, \
    "Off: equal strings are not merged") \
  /* Collectors */ \
  X(Bool, UseEpsilonGC, false, kAny, kFixed, \
    "Off: there is no Epsilon") \
  X(Size, G1HeapRegionSize, 0, kAny, kFixed, \
    "0: there is no G1") \
  X(Bool, UseGCOverheadLimit, false, kAny, kFixed, \
    "Off: only a full heap gives OutOfMemoryError") \
  X(Bool, ParallelRefProcEnabled, false, kAny, kFixed, \
    "Off: one worker processes references") \
  X(Size, MinHeapSize, 0, kAny, kFixed, \
    "Follows InitialHeapSize") \
  X(Bool, UseLargePages, false, kAny, kFixed, \
    "Off: the heap takes no pages from hugetlbfs") \
  X(Bool, UseTransparentHugePages, true, kAny, kFixed, \
    "On: the heap, metadata and code ask the kernel for huge pages") \
  X(Bool, UseNUMA, false, kAny, kFixed, \
    "Off: the heap ignores memory nodes") \
  X(Bool, UseCondCardMark, false, kAny, kFixed, \
    "Off: a card is marked without being read") \
  /* Compilers */ \
  X(Bool, UseCompiler, true, kAny, kFixed, \
    "Off under -Xint") \
  X(Int, CICompilerCount, 2, kAny, kFixed, \
    "One thread for each back end in use") \
  X(Bool, SegmentedCodeCache, false, kAny, kFixed, \
    "Off: all code shares one cache") \
  X(Bool, UseCodeCacheFlushing, true, kAny, kFixed, \
    "On: a full code cache evicts code") \
  X(Bool, UseInterpreter, true, kAny, kFixed, \
    "On: there is always an interpreter") \
  X(Bool, Inline, true, kAny, kFixed, \
    "On: MaxInlineSize and its relatives limit inlining") \
  X(Bool, UseSuperWord, true, kAny, kFixed, \
    "Whether there is a level 4, which vectorises loops") \
  X(Bool, UseCountedLoopSafepoints, true, kAny, kFixed, \
    "On: a long loop polls") \
  X(Bool, PreserveFramePointer, true, kAny, kFixed, \
    "On: every frame is on the rbp chain") \
  X(Int, UseSSE, 4, kAny, kFixed, \
    "4: the processor must have SSE 4.2") \
  X(Bool, UseFMA, true, kAny, kFixed, \
    "Whether fused multiply-add instructions may be used") \
  X(Int, MaxVectorSize, 64, kAny, kFixed, \
    "The bytes of the widest register that UseAVX allows") \
  X(Bool, EnableJVMCI, false, kAny, kFixed, \
    "Off: there is no compiler interface for Java") \
  X(Bool, UseJVMCICompiler, false, kAny, kFixed, \
    "Off: there is no compiler written in Java") \
  /* The process and its tools */ \
  X(Bool, CheckJNICalls, false, kAny, kFixed, \
    "Off: the arguments of JNI functions are not checked") \
  X(Int, ThreadPriorityPolicy, 0, kAny, kFixed, \
    "0: priorities are not passed to the kernel") \
  X(Bool, UseSharedSpaces, false, kAny, kFixed, \
    "Off: there is no class archive") \
  X(Bool, FlightRecorder, false, kAny, kFixed, \
    "Off: a program cannot record through jdk.jfr, though the VM can") \
  SECTION("Flags that are only recorded") \
  X(Int, MinHeapFreeRatio, 40, kAny, kRecorded | kManageable, \
    "Only recorded: the heap is sized by its live data") \
  X(Int, MaxHeapFreeRatio, 70, kAny, kRecorded | kManageable, \
    "Only recorded") \
  X(Size, SoftMaxHeapSize, 0, kAny, kRecorded | kManageable, \
    "Only recorded") \
  X(Size, CompressedClassSpaceSize, 1 << 30, kAny, kRecorded, \
    "Only recorded: MaxMetaspaceSize limits all metadata") \
  X(Int, InitiatingHeapOccupancyPercent, 45, kAny, kRecorded, \
    "Only recorded: it tunes G1") \
  X(Int, G1ReservePercent, 10, kAny, kRecorded, \
    "Only recorded") \
  X(Int, G1PeriodicGCInterval, 0, kAny, kRecorded | kManageable, \
    "Only recorded") \
  X(Double, G1PeriodicGCSystemLoadThreshold, 0, kAny, kRecorded | kManageable, \
    "Only recorded")
// clang-format on

#define SECTION_IGNORED(title)
#define X(type, name, byDefault, range, traits, help) inline type name = byDefault;
MOKA_FLAGS(SECTION_IGNORED, X)
#undef X
#undef SECTION_IGNORED

// Two settings that are options of their own, and not -XX flags.
enum class Mode : uint8_t { Interpreted, Mixed, Compiled };  // -Xint, -Xmixed, -Xcomp
inline Mode mode = Mode::Mixed;
inline bool previewEnabled = false;  // --enable-preview

// Whether a method is compiled only once. As in HotSpot, CompileThreshold has an effect only then.
inline bool hasOneCompiledLevel() { return !TieredCompilation || TieredStopAtLevel == 1; }

}  // namespace moka::flags
