// The example of docs/experiments.md, which no default pipeline runs: x * (2^n + 1) becomes (x << n) + x, and
// x * (2^n - 1) becomes (x << n) - x. Both wrap around as the product does.
#include "jit/ir/builder.h"
#include "jit/ir/cfg.h"
#include "jit/opt/passes.h"

namespace moka::jit {
namespace {

// Builds the product from a shift, and returns it. nullptr if the node is not such a multiplication.
Node* byShift(Builder& b, Node* node) {
  if (node->op != Op::Mul || !isInteger(node->type) || !node->input(1)->isConst()) return nullptr;
  if (node->input(1)->asInteger() < 3) return nullptr;
  auto factor = static_cast<uint64_t>(node->input(1)->asInteger());
  for (auto [op, power] : {std::pair(Op::Add, factor - 1), std::pair(Op::Sub, factor + 1)}) {
    if (!std::has_single_bit(power)) continue;
    return b.binary(op, b.binary(Op::Shl, node->input(0), std::countr_zero(power)), node->input(0));
  }
  return nullptr;
}

}  // namespace

void shiftMultiplies(Graph& graph) {
  for (Block* block : graph.blocks) {
    std::vector<Node*> nodes(block->nodes.begin(), block->nodes.end());
    block->nodes.clear();
    Builder b(graph, block);
    for (Node* node : nodes) {
      node->replacement = byShift(b, node);
      if (node->replacement == nullptr) append(block, node);
    }
  }
  graph.applyReplacements();
}

}  // namespace moka::jit
