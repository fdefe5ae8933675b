#include "jit/ir/llvm_effort.h"

#include "jit/ir/graph.h"

namespace moka::jit {

LlvmEffort LlvmEffort::of(const Graph& graph) {
  LlvmEffort effort;
  for (const Block* block : graph.blocks) {
    effort.nodes += block->phis.size() + block->nodes.size();
    effort.joins += block->phis.size() * block->predecessors.size() * block->predecessors.size();
    for (const Node* node : block->nodes) {
      if (node->has(kSafepoint)) forEachValue(node->state, [&](Node* /*value*/) { effort.valuesAtSafepoints++; });
    }
  }
  return effort;
}

float LlvmEffort::seconds() const {
  // The amount of each measure that alone costs LLVM about a second.
  constexpr float kNodes = 6'000;
  constexpr float kValuesAtSafepoints = 36'000;
  constexpr float kJoins = 4'000'000;
  float nodeShare = static_cast<float>(nodes) / kNodes;
  float valueShare = static_cast<float>(valuesAtSafepoints) / kValuesAtSafepoints;
  return nodeShare * nodeShare + valueShare * valueShare + static_cast<float>(joins) / kJoins;
}

}  // namespace moka::jit
