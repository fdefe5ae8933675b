// The pass `dead-code`: removes the nodes whose values nothing needs. It marks each node that has an effect, then
// everything that a marked node uses as an input or in its frame state, and deletes the rest. So unused cycles of phis
// go too.
#include "jit/opt/passes.h"
#include "jit/opt/use_counts.h"

namespace moka::jit {
namespace {

bool hasEffect(const Node* node) {
  if (node->op == Op::Load) return node->access.ordering == Ordering::Ordered;
  if (node->op == Op::CallLeaf) return node->access.alias != kAliasImmutable;
  return !node->has(kPure | kRemovable);
}

}  // namespace

void removeDeadCode(Graph& graph) {
  std::vector<bool> live(graph.nodeCount());
  std::vector<Node*> work;
  auto mark = [&](Node* node) {
    if (!live[node->id]) work.push_back(node);
    live[node->id] = true;
  };
  for (Block* block : graph.blocks) {
    for (Node* node : block->nodes) {
      if (hasEffect(node)) mark(node);
    }
  }
  uint32_t visit = graph.newVisit();
  while (!work.empty()) {
    Node* node = work.back();
    work.pop_back();
    for (Node* input : node->inputs) mark(input);
    forEachUnvisitedValue(node->state, visit, mark);
  }
  for (Block* block : graph.blocks) {
    std::erase_if(block->phis, [&](Node* node) { return !live[node->id]; });
    std::erase_if(block->nodes, [&](Node* node) { return !live[node->id]; });
  }
}

}  // namespace moka::jit
