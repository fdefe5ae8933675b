// Declares the function of each pass in pass_table.h. A pass takes a graph whose blocks are in order and in which no
// node is replaced, and leaves it so.
#pragma once

#include "jit/ir/graph.h"
#include "jit/opt/pass_table.h"

namespace moka::jit {

#define X(name, function, stage, help) void function(Graph& graph);
MOKA_PASSES(X)
#undef X

}  // namespace moka::jit
