// The steps of escape analysis, which removeAllocations() takes in turn.
#pragma once

#include "jit/ir/graph.h"
#include "jit/opt/escape/report.h"

namespace moka::jit::escape {

// Unrolls the short loops that index a small new array by their counter. Returns whether there was one.
bool unrollShortLoops(Graph& graph);

// Copies the code after a join at which an object has escaped on a rare path only. Returns whether there was one.
bool splitRarePath(Graph& graph);

// Replaces objects by their fields, and allocates each only where it escapes. An object that is stored in another waits
// for the next round. Returns whether anything changed.
bool replaceByScalars(Graph& graph, Report& report);

// Of the objects that are left, finds those that die with the frame. They go on the stack, and lose their locks.
void allocateOnStack(Graph& graph, Report& report);

}  // namespace moka::jit::escape
