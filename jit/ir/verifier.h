// Checks that
//  - each block ends in its only terminator, with the right number of successors, and edges are recorded at both ends;
//  - no edge is critical, and a phi has an input for each predecessor;
//  - each node has the inputs, types and frame state that its op requires, and none is replaced;
//  - each definition dominates its uses, in frame states too;
//  - a lowered graph has only lowered ops, and no address of an object lives across a safepoint in its block.
#pragma once

#include <string>

#include "jit/ir/graph.h"

namespace moka::jit {

// The first fault found, or an empty string. The blocks must be in order.
std::string verify(const Graph& graph);

// Adds what holds only after the last pass.
std::string verifyForBackEnd(const Graph& graph);

}  // namespace moka::jit
