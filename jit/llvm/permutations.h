// Translates PickLane to a permutation of a whole vector.
//
// LLVM has no instruction for a shuffle whose indices vary. Its code generator recognises one that is spelt lane by
// lane, but its optimiser would take that apart. So a placeholder call stands for the shuffle until the very end.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "jit/ir/graph.h"

namespace moka::jit::top_tier {

llvm::Value* pickLane(llvm::IRBuilder<>& b, const Node& node, llvm::Type* type, llvm::ArrayRef<llvm::Value*> inputs);

// Replaces the placeholders. Run it after the last optimisation.
void expandPermutations(llvm::Module& module);

}  // namespace moka::jit::top_tier
