// Helps LLVM make the null check of a compressed reference implicit, so that the access faults and no test is needed.
//
// LLVM does that only if the check tests the very register from which the access takes its address. But it narrows the
// test to the 32 bits that were loaded, while the address is those bits extended and shifted.
#pragma once

#include <llvm/IR/Module.h>

#include "jit/ir/back_end.h"

namespace moka::jit::top_tier {

// Makes such checks test the address, and hides from LLVM where that came from. To be run after all optimisation.
void widenNullChecks(llvm::Module& module, const VmConfig& vm);

}  // namespace moka::jit::top_tier
