// Gives compiled code the table from which profilers learn the bytecode of any instruction: see CodePositions.
#pragma once

#include "jit/ir/trace.h"
#include "runtime/code/code_positions.h"

namespace moka::jit {

// If a profiler wants positions, has the compilation of this empty graph note them. It does so in the graph's trace, or
// in `spare` if the graph has none.
void notePositionsIfWanted(Graph& graph, Trace& spare);

// The table for the code that was made from the graph. It is empty unless the positions were noted.
CodePositions positionsOf(const Graph& graph);

}  // namespace moka::jit
