// On-stack replacement: finds or requests the compiled code in which a hot interpreted loop can continue.
#pragma once

#include "runtime/code/compiled_method.h"

namespace moka::jit {

// Returns the code for the loop whose header is at `bci`, and requests it if there is none. Null means that the loop
// stays in the interpreter for now. `lockCount` is the number of locks that the frame holds there.
CompiledMethod* codeForLoop(Thread& self, Method& method, int bci, int lockCount);

}  // namespace moka::jit
