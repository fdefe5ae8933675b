// A lowered graph as one LLVM function.
#pragma once

#include <vector>

#include "jit/ir/back_end.h"
#include "runtime/base/result.h"

namespace llvm {
class Module;
}

namespace moka::jit::top_tier {

inline constexpr const char* kFunctionName = "method";
// A stub's symbol is this, then its address in decimal.
inline constexpr const char* kStubPrefix = "stub.";

// The node that makes a call, or the guards that share a trap call, in the order of its argument.
using SiteNodes = std::vector<const Node*>;

// Adds the function to the module, and returns the IR nodes behind each statepoint id. A statepoint's deopt values are
// the values of its node's frame state that are not floating, in the order of forEachValue().
Checked<std::vector<SiteNodes>> translate(const Graph& graph, const VmConfig& vm, llvm::Module& module);

}  // namespace moka::jit::top_tier
