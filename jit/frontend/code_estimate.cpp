#include "jit/frontend/code_estimate.h"

#include <algorithm>

#include "jit/ir/graph.h"
#include "jit/ir/llvm_effort.h"

namespace moka::jit {

CodeEstimate CodeEstimate::of(const Graph& graph) {
  double size = 0;
  double work = 0;
  double counts = 0;
  for (const Block* block : graph.blocks) {
    if (block->isCold) continue;
    auto nodes = static_cast<double>(block->nodes.size());
    size += nodes;
    work += nodes * block->frequency;
    counts += static_cast<double>(std::ranges::count(block->nodes, Op::Countdown, &Node::op)) * block->frequency;
  }
  return {static_cast<float>(size), static_cast<float>(work), static_cast<float>(work / std::max(counts, 1.0)),
          graph.level == kOptimizingLevel ? LlvmEffort::of(graph).seconds() : 0};
}

}  // namespace moka::jit
