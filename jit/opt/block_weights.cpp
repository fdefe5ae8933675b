// The pass `final`: estimates how often each block runs. The back ends use that to order blocks and to assign
// registers.
#include "jit/ir/loops.h"
#include "jit/opt/passes.h"

namespace moka::jit {

void weighBlocks(Graph& graph) {
  LoopForest forest(graph);
  estimateFrequencies(graph, forest);
  graph.isWeighed = true;
}

}  // namespace moka::jit
