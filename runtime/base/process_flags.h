// The -XX flags that concern the process, its machine and its classes. Few files read them, so they are apart from
// flags.h.
#pragma once

#include "runtime/base/flags.h"

namespace moka::flags {

// clang-format off
#define MOKA_PROCESS_FLAGS(X) \
  X(Bool, UseContainerSupport, true, "Respect the memory and CPU limits of the process's control groups") \
  X(Size, MaxRAM, 0, "The memory to assume when sizing the heap; 0 asks the system") \
  X(Double, MaxRAMPercentage, 25, "The default maximum heap size, as a percentage of memory") \
  X(Double, MinRAMPercentage, 50, "The same, where that gives less than 125m") \
  X(Double, InitialRAMPercentage, 1.5625, "The default initial heap size, as a percentage of memory") \
  X(Size, MetaspaceSize, 21 << 20, "Bytes of class metadata at which to first look for classes to unload") \
  X(Size, MaxMetaspaceSize, 0, "Limit on class metadata in bytes; 0 means none") \
  X(Bool, ClassUnloading, true, "Unload classes with their loader (-Xnoclassgc turns it off)") \
  X(Bool, BytecodeVerificationLocal, false, "Verify the classes of the boot loader (-Xverify:all)") \
  X(Bool, BytecodeVerificationRemote, true, "Verify the classes of other loaders (-Xverify:none turns it off)") \
  X(Bool, ExitOnOutOfMemoryError, false, "Exit with status 3 when the heap or metadata runs out") \
  X(Bool, CrashOnOutOfMemoryError, false, "Abort when the heap or metadata runs out") \
  X(String, OnOutOfMemoryError, "", "A shell command to run the first time that happens; %p is the process id") \
  X(String, ErrorFile, "", "Where a crash report goes, by default hs_err_pid%p.log; %p is the process id") \
  X(String, OnError, "", "A shell command to run after a crash report; %p is the process id") \
  X(Bool, CreateCoredumpOnCrash, true, "End a crash with SIGABRT, which may dump core, and not with status 1") \
  X(Bool, MaxFDLimit, true, "Raise the limit on open files to its maximum") \
  X(Bool, ReduceSignalUsage, false, "Leave SIGHUP, SIGINT, SIGTERM and SIGQUIT alone (-Xrs)") \
  X(Bool, PrintConcurrentLocks, false, "List the java.util.concurrent locks of each thread in a thread dump") \
  X(Int, AutoBoxCacheMax, 128, "The largest Integer that boxing caches, if set") \
  X(Bool, StackTraceInThrowable, true, "Record a stack trace in each exception") \
  X(Bool, PrintAssembly, false, "Print the machine code of each compilation") \
  X(Bool, PrintWarnings, true, "Warn of options that are accepted but not obeyed") \
  X(Bool, PrintFlagsWithComments, false, "Print what PrintFlagsFinal does, with each flag's help") \
  X(Bool, PrintCommandLineFlags, false, "Print the heap sizes and the flags that were set")
// clang-format on

#define X(type, name, value, help) inline type name = value;
MOKA_PROCESS_FLAGS(X)
#undef X

}  // namespace moka::flags
