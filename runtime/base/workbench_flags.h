// The -XX flags for experiments on the compilers: see docs/experiments.md.
#pragma once

#include "runtime/base/flags.h"

namespace moka::flags {

// clang-format off
#define MOKA_WORKBENCH_FLAGS(X) \
  X(String, Passes, "", "Comma-separated passes to run at levels 3 and 4; `default` stands for the usual ones") \
  X(String, LLVMPipeline, "", "The passes that optimise level 4, in the syntax of LLVM's opt -passes") \
  X(String, EventLog, "", "Write what the compilers and the collector do to this file, as JSON Lines") \
  X(String, Report, "", "Write a page about the hot methods and their compilation to this HTML file at exit") \
  X(String, SaveProfile, "", "Write the methods' profiles to this file at exit") \
  X(String, LoadProfile, "", "Start from the profiles in this file, and compile its hot methods early") \
  X(String, CompileTheWorld, "", "Compile every method of this module or jar at the highest level, and exit") \
  X(Double, CompileTimeLimit, 120, "Seconds of CPU time after which a compilation is given up; 0 means no limit")
// clang-format on

#define X(type, name, value, help) inline type name = value;
MOKA_WORKBENCH_FLAGS(X)
#undef X

}  // namespace moka::flags
