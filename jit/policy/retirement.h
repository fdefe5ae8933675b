// Takes code out of use, so that its method goes back to the interpreter and is compiled again from there.
#pragma once

#include "runtime/code/compiled_method.h"

namespace moka::jit {

// Takes the code out of use: new calls no longer enter it, while frames that are already running it continue.
void retire(CompiledMethod& code);

// Does only the policy's bookkeeping for retired code: logs it, counts the recompilation unless an agent caused it, and
// resets the method's budgets. It is for code that the runtime has already taken out of use. Returns false if that was
// done before.
bool recordRetirement(CompiledMethod& code);

}  // namespace moka::jit
