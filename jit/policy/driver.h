// Takes one task through the frontend, the passes and a back end, and installs the code.
#pragma once

#include "jit/policy/compile_queue.h"

namespace moka::jit {

// Compiles the task and installs the code, or records that its level has given up on the method. Runs on a compiler
// thread in the Running state. If `backEnd` is null, the task is refused.
void compile(Thread& self, const CompileTask& task, BackEnd* backEnd);

// What the back ends must know of this VM.
VmConfig currentTarget();

// The highest level that the flags and the installed back ends allow.
int topLevel();

}  // namespace moka::jit
