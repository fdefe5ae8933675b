// Takes one task through the frontend, the passes and a back end, and installs the code.
#pragma once

#include "jit/policy/compile_queue.h"

namespace moka::jit {

// On a compiler thread, which is Running. Without a back end, the task is refused.
void compile(Thread& self, const CompileTask& task, BackEnd* backEnd);

// The highest level that the flags and the installed back ends allow.
int topLevel();

}  // namespace moka::jit
