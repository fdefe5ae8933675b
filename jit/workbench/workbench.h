// The workbench's entry points. It starts the tools that the flags of docs/workbench.md ask for, and follows each
// compilation on their behalf.
#pragma once

#include <string>

#include "jit/ir/trace.h"
#include "jit/policy/compile_queue.h"
#include "runtime/base/result.h"

namespace moka::jit::workbench {

// Checks that the files which the flags name can be written, without changing any.
Checked<> checkFiles();
// Subscribes the tools to the VM's events, opens the event log and loads the profile. Call it before the first class is
// loaded. Fails if the event log cannot be created.
Checked<> start();

// Makes the events of the compilers and the collector reach the event log and the report. start() does so if a flag
// asks for either.
void followCompilers();

// Merges the present profiles into the file. The thread must be Running.
Checked<> saveProfile(const std::string& path);

// Describes a compilation that has just ended. Its thread is Running, and its methods are still loaded.
struct Finished {
  const CompileTask& task;
  int id;
  int64_t startNanos;
  const Trace& trace;
  const CompiledMethod* code;  // Null unless it was installed.
  const Checked<>& outcome;    // A failure if the compiler gave up.
};

}  // namespace moka::jit::workbench
