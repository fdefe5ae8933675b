// The frontend builds the graph before any pass runs. The pass that bears its name completes that work, so that the
// graph can be printed and verified as after any other.
#include "jit/ir/cfg.h"
#include "jit/opt/passes.h"

namespace moka::jit {

void finishParsing(Graph& graph) { orderBlocks(graph); }

}  // namespace moka::jit
