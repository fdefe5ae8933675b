// The LLVM back end is a module beside libjvm.so, loaded when the first method reaches level 4.
#pragma once

#include "jit/ir/back_end.h"

namespace moka::jit {

bool hasLlvmModule();

// Null, after a warning, if the module cannot be loaded.
BackEnd* newLlvmBackEnd();

}  // namespace moka::jit
