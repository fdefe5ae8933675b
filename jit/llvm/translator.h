// Translates a lowered graph to one LLVM function. docs/compilers.md says which forms of LLVM IR it may use, and why.
#pragma once

#include <vector>

#include "jit/ir/back_end.h"
#include "runtime/base/result.h"

namespace llvm {
class Module;
}

namespace moka::jit::top_tier {

inline constexpr const char* kFunctionName = "method";

// The IR nodes behind one call: the node that makes it, or all the guards that share a trap call. A trap call's
// argument is an index into this list.
using SiteNodes = std::vector<const Node*>;

// Adds the function to the module, and returns the IR nodes behind each statepoint id. A statepoint's deopt values are
// the values of its node's frame state that are not floating, in the order of forEachValue().
Checked<std::vector<SiteNodes>> translate(const Graph& graph, const VmConfig& vm, const BackEndHost& host,
                                          llvm::Module& module);

}  // namespace moka::jit::top_tier
