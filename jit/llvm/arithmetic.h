// Translates the IR's arithmetic and conversions to LLVM instructions that give Java's result for every input.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "jit/ir/graph.h"

namespace moka::jit::top_tier {

// Builds the node's value, of LLVM type `type`, from its translated inputs `in`. Returns null if the op is not
// arithmetic.
llvm::Value* translateArithmetic(llvm::IRBuilder<>& b, const Node& node, llvm::Type* type,
                                 llvm::ArrayRef<llvm::Value*> in);

// Hides from code generation where the operands of floating minimums and maximums come from. With AVX-512, if it knows
// that one of them is a number, it tests the other for a quiet NaN only, and so drops a signalling one.
void keepSignallingNans(llvm::Module& module);

}  // namespace moka::jit::top_tier
