// The passes. Each takes a graph whose blocks are in order and in which no node is replaced, and leaves it so.
#pragma once

#include "jit/ir/graph.h"

namespace moka::jit {

// Folds nodes and branches, removes phis that merge one value, and joins blocks that follow each other.
void simplify(Graph& graph);

// Sends a path that brings a constant to a phi straight to the side that a branch on that phi would take.
void threadJumps(Graph& graph);

// Shares equal values, and removes the checks and branches that a dominating one has decided.
void numberValues(Graph& graph);

// Replaces a load by what was last stored there or loaded from there.
void forwardLoads(Graph& graph);

// Replaces objects by their fields or moves them to the stack, and elides their locks: see escape/.
void removeAllocations(Graph& graph);

// Moves invariant values, loads and guards to a loop's preheader.
void hoistInvariants(Graph& graph);

// Replaces bounds checks on a loop's counter by checks of its first and last value before the loop.
void predicateLoops(Graph& graph);

// Removes the poll of an innermost loop whose length an array or a small constant bounds.
void removePolls(Graph& graph);

// Turns an unpredictable branch around a few integer operations into a Select.
void convertToSelects(Graph& graph);

void removeDeadCode(Graph& graph);

// Leaves only lowered ops. The one pass that needs a running VM.
void lower(Graph& graph);

// After lowering: moves constant parts of an index into the access's offset.
void foldAddresses(Graph& graph);

// Sets the frequencies and loop depths that a back end reads.
void weighBlocks(Graph& graph);

}  // namespace moka::jit
