// Counts the uses of each node, including those in frame states.
#pragma once

#include <vector>

#include "jit/ir/graph.h"

namespace moka::jit {

// Like forEachValue(), but skips frames that were already seen under this number from Graph::newVisit(). Many states
// share their callers' frames.
template <typename Visit>
void forEachUnvisitedValue(FrameState* state, uint32_t visitNumber, Visit&& visit) {
  for (; state != nullptr && state->visit != visitNumber; state = state->caller) {
    state->visit = visitNumber;
    for (Node* value : state->values) {
      if (value != nullptr) visit(value);
    }
    for (const VirtualObject& object : state->virtualObjects) {
      for (Node* value : object.values) visit(value);
    }
  }
}

// By node id: how many inputs and frame states name the node.
inline std::vector<uint32_t> countUses(Graph& graph) {
  std::vector<uint32_t> uses(graph.nodeCount());
  uint32_t visit = graph.newVisit();
  for (Block* block : graph.blocks) {
    for (const auto* list : {&block->phis, &block->nodes}) {
      for (Node* node : *list) {
        for (Node* input : node->inputs) uses[input->id]++;
        forEachUnvisitedValue(node->state, visit, [&](Node* value) { uses[value->id]++; });
      }
    }
  }
  return uses;
}

}  // namespace moka::jit
