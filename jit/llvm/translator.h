// A lowered graph as one LLVM function.
#pragma once

#include <vector>

#include "jit/ir/back_end.h"

namespace llvm {
class Module;
}

namespace moka::jit::top_tier {

inline constexpr const char* kFunctionName = "method";
// A stub's symbol is this, then its address in decimal.
inline constexpr const char* kStubPrefix = "stub.";

// The node that makes a call, or the guards that share a trap call, in the order of its argument.
using SiteNodes = std::vector<const Node*>;

// Returns the nodes of each statepoint id. A statepoint's deopt values are those of the node's state that are not
// floating, in the order of forEachValue. Sets `failure` if the graph cannot be translated.
std::vector<SiteNodes> translate(const Graph& graph, const VmConfig& vm, llvm::Module& module, std::string& failure);

}  // namespace moka::jit::top_tier
