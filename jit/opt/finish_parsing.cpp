// The pass `parse`. The frontend has already built the graph, so this only puts its blocks in order. Having it as a
// pass lets the frontend's output be printed and verified like that of any other.
#include "jit/ir/cfg.h"
#include "jit/opt/passes.h"

namespace moka::jit {

void finishParsing(Graph& graph) { orderBlocks(graph); }

}  // namespace moka::jit
