// Carries a trace's positions through LLVM as line numbers. Each function does nothing unless the trace marks code.
#pragma once

#include <llvm/IR/DebugLoc.h>

#include <string_view>

#include "jit/ir/graph.h"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace moka::jit::top_tier {

void addPositionScope(llvm::Function& function, const Graph& graph);
llvm::DebugLoc locationOf(const llvm::Function& function, const Graph& graph, const Node* node);

// Fills in Trace::llvmLines, if they are wanted.
void keepListing(const llvm::Module& module, const Graph& graph);

// Fills in Trace::codeMarks and Trace::codeEnd from the object file.
void markCode(std::string_view objectFile, const Graph& graph, uint32_t entryOffset);

}  // namespace moka::jit::top_tier
