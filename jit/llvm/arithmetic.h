// The operations that compute a number from numbers, as LLVM instructions with Java's results.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "jit/ir/graph.h"

namespace moka::jit::top_tier {

// `type` is the result's, and `in` has the values of the node's inputs. Null for any other operation.
llvm::Value* translateArithmetic(llvm::IRBuilder<>& b, const Node& node, llvm::Type* type,
                                 llvm::ArrayRef<llvm::Value*> in);

}  // namespace moka::jit::top_tier
