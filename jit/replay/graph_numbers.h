// A graph as a list of numbers, from which it can be made again exactly: with the same ids, the same sharing of frame
// states and the same probabilities. IR text keeps none of those, and cannot hold a graph that is still being parsed.
#pragma once

#include <vector>

#include "jit/ir/graph.h"

namespace moka::jit::replay {

// The graph's trace must list its nodes. The oracle is asked for all names, so that one which records has them.
std::vector<int64_t> numbersOf(Graph& graph);

// Fills an empty graph. The numbers must come from numbersOf().
void rebuild(Graph& graph, std::span<const int64_t> numbers);

}  // namespace moka::jit::replay
