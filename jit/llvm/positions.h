// Tracks which bytecode each LLVM instruction and each machine instruction comes from, by giving LLVM the trace's
// position ids as debug line numbers. Each function does nothing unless Trace::marksCode is set.
#pragma once

#include <llvm/IR/DebugLoc.h>

#include <string_view>

#include "jit/ir/graph.h"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace moka::jit::top_tier {

// Gives the function the debug information without which its instructions can have no line numbers.
void addPositionScope(llvm::Function& function, const Graph& graph);
// The debug location for the instructions that are built for a node.
llvm::DebugLoc locationOf(const llvm::Function& function, const Graph& graph, const Node* node);

// Fills in Trace::llvmLines, if they are wanted.
void keepListing(const llvm::Module& module, const Graph& graph);

// Fills in Trace::codeMarks and Trace::codeEnd from the object file.
void markCode(std::string_view objectFile, const Graph& graph, uint32_t entryOffset);

}  // namespace moka::jit::top_tier
