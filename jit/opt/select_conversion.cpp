// The pass `select`: replaces a small branch that the processor would often mispredict by conditional moves.
//
//   if (a < b) x = p; else x = q;   =>   x = Select(a < b, p, q)
//
// Both arms then always run, so they may hold only a few cheap integer operations.
#include <algorithm>

#include "jit/ir/cfg.h"
#include "jit/opt/passes.h"

namespace moka::jit {
namespace {

constexpr size_t kMaxNodesInArm = 2;
constexpr size_t kMaxSelects = 2;
// A branch that goes one way more often than this is taken to be predictable.
constexpr float kMostLikely = 0.85F;

bool isCheapArm(const Block* arm) {
  auto isCheap = [](Node* node) {
    return node->op == Op::Jump || (node->has(kPure) && isInteger(node->type) && isLowered(node->op) &&
                                    node->op != Op::Div && node->op != Op::Rem);
  };
  return arm->nodes.size() <= kMaxNodesInArm + 1 && arm->phis.empty() && std::ranges::all_of(arm->nodes, isCheap);
}

bool convertDiamond(Graph& graph, Block* block) {
  Node* branch = block->terminator();
  if (branch->op != Op::Branch || isFloat(branch->input(0)->type)) return false;
  if (std::max(block->probabilities[0], block->probabilities[1]) > kMostLikely) return false;
  Block* ifTrue = block->successors[0];
  Block* ifFalse = block->successors[1];
  if (!isCheapArm(ifTrue) || !isCheapArm(ifFalse) || ifTrue->successors[0] != ifFalse->successors[0]) return false;
  Block* merge = ifTrue->successors[0];
  size_t fromTrue = merge->indexOfPredecessor(ifTrue);
  size_t fromFalse = merge->indexOfPredecessor(ifFalse);
  std::vector<Node*> differing;
  std::ranges::copy_if(merge->phis, std::back_inserter(differing),
                       [&](Node* phi) { return phi->input(fromTrue) != phi->input(fromFalse); });
  if (differing.size() > kMaxSelects) return false;
  if (std::ranges::any_of(differing, [](Node* phi) { return isFloat(phi->type); })) return false;

  for (Block* arm : {ifTrue, ifFalse}) {
    for (Node* node : std::span(arm->nodes).first(arm->nodes.size() - 1)) insertBeforeTerminator(block, node);
    arm->nodes.erase(arm->nodes.begin(), arm->nodes.end() - 1);
  }
  for (Node* phi : differing) {
    Node* select = graph.newNode(Op::Select, phi->type,
                                 {branch->input(0), branch->input(1), phi->input(fromTrue), phi->input(fromFalse)});
    select->cond = branch->cond;
    insertBeforeTerminator(block, select);
    phi->inputs[fromTrue] = select;
  }
  keepOnlySuccessor(block, 0);
  return true;
}

}  // namespace

// This must run after lowering. Before that, a Refine in an arm may depend on staying below its branch.
void convertToSelects(Graph& graph) {
  bool changed = false;
  for (Block* block : graph.blocks) changed |= convertDiamond(graph, block);
  if (changed) orderBlocks(graph);
}

}  // namespace moka::jit
