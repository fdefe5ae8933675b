// On-stack replacement: finds or asks for the code with which an interpreted loop goes on.
#pragma once

#include "runtime/code/compiled_method.h"

namespace moka::jit {

// For a hot loop whose header is at `bci`. Null while it must stay in the interpreter.
CompiledMethod* codeForLoop(Thread& self, Method& method, int bci, int lockCount);

}  // namespace moka::jit
