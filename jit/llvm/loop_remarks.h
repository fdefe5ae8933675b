// Receives what LLVM reports during a compilation: its errors, and for a trace what became of each innermost loop.
#pragma once

#include <llvm/IR/LLVMContext.h>

#include "jit/ir/trace.h"
#include "runtime/base/result.h"

namespace moka::jit::top_tier {

// An error goes to `outcome`. Without a handler, LLVM would end the process. `trace` may be null.
void listenToLlvm(llvm::LLVMContext& context, Trace* trace, Checked<>& outcome);

}  // namespace moka::jit::top_tier
