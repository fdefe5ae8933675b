// The last pass. A back end lays out blocks and spends registers by how often each block is expected to run.
#include "jit/ir/loops.h"
#include "jit/opt/passes.h"

namespace moka::jit {

void weighBlocks(Graph& graph) {
  LoopForest forest(graph);
  estimateFrequencies(graph, forest);
  graph.isWeighed = true;
}

}  // namespace moka::jit
