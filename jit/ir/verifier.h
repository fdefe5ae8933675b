// Checks that
//  - each block ends in its only terminator, with the right number of successors, and edges are recorded at both ends;
//  - no edge is critical, and a phi has an input for each predecessor;
//  - each node has the inputs, types and frame state that its op requires, and none is replaced;
//  - each definition dominates its uses, in frame states too;
//  - a lowered graph has only lowered ops, and no address of an object lives across a safepoint in its block.
#pragma once

#include "jit/ir/graph.h"
#include "runtime/base/result.h"

namespace moka::jit {

// Reports the first fault found. The blocks must be in reverse postorder.
Checked<> verify(const Graph& graph);

// Like verify(), and also checks what holds only after the last pass: a block with one predecessor has no phi.
Checked<> verifyForBackEnd(const Graph& graph);

}  // namespace moka::jit
