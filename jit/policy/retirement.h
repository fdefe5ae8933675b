// Takes code out of use, so that its method goes back to the interpreter and is compiled again from there.
#pragma once

#include "runtime/code/compiled_method.h"

namespace moka::jit {

// New calls no longer enter the code. Frames that are running it go on.
void retire(CompiledMethod& code);

// The policy's part of that, for code that the runtime has already taken out of use. False if it was done before.
bool recordRetirement(CompiledMethod& code);

}  // namespace moka::jit
