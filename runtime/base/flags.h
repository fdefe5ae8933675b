// Every -XX flag, with its default and its help. Flags are set before the VM starts and are constant afterwards.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace moka::flags {

using Bool = bool;
using Int = int64_t;  // Never negative.
using Size = size_t;  // Takes the suffixes k, m, g and t.
using Double = double;
using String = std::string_view;

// clang-format off
#define MOKA_FLAGS(X) \
  /* Options */ \
  X(Bool, PrintFlagsFinal, false, "Print every flag with its value and origin") \
  X(Bool, IgnoreUnrecognizedVMOptions, false, "Skip unknown options instead of refusing to start") \
  X(Bool, UnlockDiagnosticVMOptions, false, "Accepted for compatibility: no flag is locked") \
  X(Bool, UnlockExperimentalVMOptions, false, "Accepted for compatibility: no flag is locked") \
  /* Runtime */ \
  X(Size, ThreadStackSize, 1024, "Stack size of a Java thread in kilobytes (-Xss)") \
  X(Size, MaxDirectMemorySize, 0, "Limit on direct buffers in bytes; 0 means the maximum heap size") \
  X(Int, ActiveProcessorCount, 0, "The number of processors to assume; 0 asks the system") \
  X(Int, MaxJavaStackTraceDepth, 1024, "The most frames that an exception records; 0 means all") \
  X(Bool, ShowCodeDetailsInExceptionMessages, true, "Say what was null in a NullPointerException") \
  X(Bool, OmitStackTraceInFastThrow, true, "Allow hot implicit exceptions to have no stack trace") \
  X(Bool, ShowHiddenFrames, false, "Include lambda and method handle frames in stack traces") \
  X(Bool, VerifyRules, false, "Check the VM's own rules on safepoints and locks; StressGC and StressDeopt imply it") \
  /* Heap */ \
  X(Size, MaxHeapSize, 0, "Maximum heap size in bytes (-Xmx); by default a quarter of memory") \
  X(Size, InitialHeapSize, 0, "Initial heap size in bytes (-Xms); by default 1/64 of memory") \
  X(Size, NewSize, 0, "Size of the young generation in bytes (-Xmn); 0 lets the collector choose") \
  X(Bool, UseCompressedOops, true, "Store references in 32 bits when the heap allows it") \
  X(Bool, UseTLAB, true, "Allocate from thread-local buffers") \
  X(Bool, DisableExplicitGC, false, "Make System.gc() do nothing") \
  X(Int, SoftRefLRUPolicyMSPerMB, 1000, "Milliseconds that an unused soft reference lives per free megabyte") \
  X(Bool, VerifyHeap, false, "Check the heap before and after each collection") \
  X(Size, StressGC, 0, "Collect after every N bytes, every 50th time fully, and poison what is freed") \
  /* Compilation policy */ \
  X(Bool, TieredCompilation, true, "Use the baseline compiler between the interpreter and LLVM") \
  X(Int, TieredStopAtLevel, 4, "The highest level to compile at, from 0 to 4") \
  X(Double, CompileThresholdScaling, 1.0, "Multiply every compilation threshold by this") \
  X(Bool, BackgroundCompilation, true, "Keep running while a method is compiled (-Xbatch turns it off)") \
  X(Bool, UseOnStackReplacement, true, "Move a running loop into compiled code") \
  X(Size, ReservedCodeCacheSize, 240 << 20, "Address space for compiled code in bytes") \
  /* Compilers */ \
  X(Int, UseAVX, 3, "The highest vector extension to use: 0 SSE, 1 AVX, 2 AVX2, 3 AVX-512") \
  X(Int, MaxInlineSize, 35, "The largest method to inline at any call site, in bytecode bytes") \
  X(Int, FreqInlineSize, 325, "The largest method to inline at a hot call site, in bytecode bytes") \
  X(Int, MaxInlineLevel, 15, "The deepest nesting of inlined calls") \
  X(String, DisablePasses, "", "Comma-separated optimiser passes to skip") \
  X(Bool, VerifyIR, false, "Check the IR after each pass") \
  X(Bool, AbortOnBailout, false, "Fail when a compiler gives up on a method") \
  X(Int, StressDeopt, 0, "Deoptimise the running frame at every Nth poll, keeping its code") \
  /* Escape analysis */ \
  X(Bool, DoEscapeAnalysis, true, "Find the objects that never leave a method, at levels 3 and 4") \
  X(Bool, EliminateAllocations, true, "Replace an object that does not escape by its fields") \
  X(Bool, EliminateLocks, true, "Leave out the locking of an object that does not escape") \
  X(Bool, PartialEscapeAnalysis, true, "Allocate an object only on the paths where it escapes") \
  X(Bool, UseStackAllocation, true, "Put an object that needs an address but dies with its frame on a stack") \
  X(Bool, PrintEscapeAnalysis, false, "Print the fate of each allocation site, and the reason") \
  /* Watching the compilers */ \
  X(Bool, PrintCompilation, false, "Print a line for each compilation") \
  X(Bool, PrintDeoptimization, false, "Print a line for each deoptimisation") \
  X(Bool, PrintInlining, false, "Print each inlining decision") \
  X(String, PrintIR, "", "Comma-separated passes after which to print the IR") \
  X(Bool, PrintLLVM, false, "Print the LLVM IR of level 4 compilations") \
  X(String, PrintFilter, "", "Print only for methods that match Class::method, with * as a wildcard") \
  X(Bool, CITime, false, "Print the time spent in the compilers at exit") \
  X(Bool, PerfMap, false, "Name generated code for perf in /tmp/perf-PID.map")
// clang-format on

#define X(type, name, value, help) inline type name = value;
MOKA_FLAGS(X)
#undef X

enum class Mode : uint8_t { Interpreted, Mixed, Compiled };  // -Xint, -Xmixed, -Xcomp
inline Mode mode = Mode::Mixed;
inline bool previewEnabled = false;  // --enable-preview

struct Outcome {
  enum Kind : uint8_t { Ok, Unknown, Invalid };
  Kind kind = Ok;
  std::string message;
};

// Applies what follows "-XX:", which is "+Name", "-Name" or "Name=value".
Outcome set(std::string_view setting);

// Parses a count such as "512m". False if it is malformed or too large.
bool parseSize(std::string_view text, size_t& size);

// Fills in the defaults that depend on the machine, and checks each flag's range and the flags against each other.
Outcome finish();

void printAll();

}  // namespace moka::flags
