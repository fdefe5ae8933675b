// The pass `simplify`: the general clean-up between other passes. It folds each node, removes guards and branches whose
// outcome is known, replaces a phi that merges only one value, and joins blocks that follow each other in a straight
// line.
#include <algorithm>

#include "jit/ir/cfg.h"
#include "jit/ir/fold.h"
#include "jit/ir/value_facts.h"
#include "jit/opt/passes.h"

namespace moka::jit {
namespace {

constexpr int kMaxRounds = 4;

// The one value other than itself that a phi merges, or nullptr.
Node* onlyValueOf(Node* phi) {
  Node* only = nullptr;
  for (Node* input : phi->inputs) {
    if (unrefined(input) == phi) continue;
    if (only != nullptr && only != resolve(input)) return nullptr;
    only = resolve(input);
  }
  return only;
}

bool simplifyPhis(Graph& graph, Block* block) {
  bool changed = false;
  for (Node* phi : block->phis) {
    if (phi->replacement != nullptr) continue;
    phi->replacement = onlyValueOf(phi);
    changed |= phi->replacement != nullptr;
    if (phi->replacement == nullptr && phi->type == Type::Ref && !graph.lowered) {
      std::vector<Node*> others;
      std::ranges::copy_if(phi->inputs, std::back_inserter(others), [phi](Node* in) { return unrefined(in) != phi; });
      phi->refType = intersect(graph.classes, phi->refType, commonType(graph.classes, others));
    }
  }
  return changed;
}

// Turns a guard that always fails into a Trap that ends the block. The nodes after it go, and all their users become
// unreachable.
void turnIntoTrap(Block* block, Node* guard) {
  block->nodes.erase(std::ranges::find(block->nodes, guard) + 1, block->nodes.end());
  guard->op = Op::Trap;
  guard->inputs.clear();
  for (Block* successor : block->successors) removePredecessor(successor, block);
  block->successors.clear();
  block->probabilities.clear();
}

// Whether all that can flow into the value is within the range. rangeOf() does not look through phis, because the
// frontend calls it while some still lack inputs.
bool staysWithin(Node* value, Range range, int depth) {
  value = unrefined(value);
  if (value->op != Op::Phi) return rangeOf(value).isWithin(range);
  auto fits = [&](Node* input) { return unrefined(input) == value || staysWithin(input, range, depth - 1); };
  return depth > 0 && std::ranges::all_of(value->inputs, fits);
}

// Whether the node cuts a phi down to a narrow type that it has already. Each method that returns a boolean ends so.
bool narrowsNeedlessly(const Node* node) {
  constexpr int kDepth = 3;
  if (node->type != Type::I32 || node->inputs.empty() || node->input(0)->op != Op::Phi) return false;
  if (node->op == Op::SignExtend8) return staysWithin(node->input(0), rangeOf(MemoryType::I8), kDepth);
  if (node->op != Op::And || !(node->input(1)->isConst(1) || node->input(1)->isConst(UINT16_MAX))) return false;
  return staysWithin(node->input(0), {0, node->input(1)->asInteger()}, kDepth);
}

// Folds the nodes of one block. Returns whether that removed an edge.
bool simplifyNodes(Graph& graph, Block* block) {
  for (Node* node : block->nodes) {
    if (node->replacement != nullptr) continue;
    for (Node*& input : node->inputs) input = resolve(input);
    if (node->op == Op::Guard || node->op == Op::Branch) {
      Condition condition = Condition::of(node);
      std::optional<bool> outcome = fold(graph, condition);
      if (!outcome) {
        condition.storeIn(node);
      } else if (node->op == Op::Branch) {
        keepOnlySuccessor(block, *outcome ? 0 : 1);
        return true;
      } else if (*outcome) {
        node->replacement = graph.i32(0);
      } else {
        turnIntoTrap(block, node);
        return true;
      }
    } else if (node->op == Op::Switch && node->input(0)->isConst() &&
               static_cast<uint64_t>(node->input(0)->asInteger()) < node->table.size()) {
      keepOnlySuccessor(block, std::exchange(node->table, {})[node->input(0)->asInteger()]);
      return true;
    } else if (Node* folded = fold(graph, node); folded != node) {
      node->replacement = folded;
    } else if (narrowsNeedlessly(node)) {
      node->replacement = node->input(0);
    }
  }
  return false;
}

bool joinBlocks(Graph& graph) {
  bool joined = false;
  for (Block* block : graph.blocks) {
    while (block->successors.size() == 1 && block->successors[0]->predecessors.size() == 1) {
      Block* next = block->successors[0];
      for (Node* phi : next->phis) {
        if (phi->replacement == nullptr) phi->replacement = phi->input(0);
      }
      block->nodes.pop_back();
      for (Node* node : next->nodes) append(block, node);
      block->successors.clear();
      block->probabilities.clear();
      moveSuccessors(next, block);
      joined = true;
    }
  }
  return joined;
}

}  // namespace

void simplify(Graph& graph) {
  bool changed = true;
  for (int round = 0; changed && round < kMaxRounds; round++) {
    changed = false;
    bool edgesChanged = false;
    // Skip the blocks that this round has made unreachable. In a loop that has lost its entry a value may be defined by
    // itself, and folding it would never end.
    std::vector<bool> reached(graph.blocks.size());
    reached[0] = true;
    for (Block* block : graph.blocks) {
      for (Block* predecessor : block->predecessors)
        reached[block->id] = reached[block->id] || reached[predecessor->id];
      if (!reached[block->id]) continue;
      changed |= simplifyPhis(graph, block);
      edgesChanged |= simplifyNodes(graph, block);
    }
    if (edgesChanged) orderBlocks(graph);
    changed |= edgesChanged;
  }
  if (joinBlocks(graph)) orderBlocks(graph);
  graph.applyReplacements();
}

}  // namespace moka::jit
