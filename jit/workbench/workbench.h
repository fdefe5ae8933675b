// Starts what the flags of docs/workbench.md ask for, and watches each compilation for them.
#pragma once

#include <string>

#include "jit/ir/trace.h"
#include "jit/policy/compile_queue.h"
#include "runtime/base/result.h"

namespace moka::jit::workbench {

// Both return why a file cannot be written, or nothing. The first changes nothing, and the second comes before the
// first class is loaded.
Checked<> checkFiles();
Checked<> start();

// A compilation that is over. Its thread is Running, and its methods are still loaded.
struct Finished {
  const CompileTask& task;
  int id;
  int64_t startNanos;
  const Trace& trace;
  const CompiledMethod* code;  // Null unless it was installed.
  const Checked<>& outcome;    // Why a compiler gave up, if it did.
};

}  // namespace moka::jit::workbench
