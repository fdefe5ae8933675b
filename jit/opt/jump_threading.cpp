// The pass `thread-jumps`: where a block only tests a phi, a predecessor for which the outcome is known jumps straight
// to the right successor. An inlined method that returns a boolean typically leaves this pattern.
//
//   t = phi(1 from A, 0 from B); if (t != 0) X else Y   =>   A jumps to X, and B to Y
#include <algorithm>

#include "jit/ir/cfg.h"
#include "jit/ir/fold.h"
#include "jit/opt/passes.h"
#include "jit/opt/use_counts.h"

namespace moka::jit {
namespace {

// Whether the block does nothing but compare its one phi with a constant. Nothing else may use the phi, so that a path
// can skip the block without losing a value.
bool onlyTestsItsPhi(const Block* block, const std::vector<uint32_t>& uses) {
  if (block->phis.size() != 1 || block->nodes.size() != 1 || block->terminator()->op != Op::Branch) return false;
  const Node* branch = block->terminator();
  bool isLoopHeader = std::ranges::any_of(block->predecessors, [&](Block* from) { return from->id >= block->id; });
  return !isLoopHeader && branch->input(0) == block->phis[0] && branch->input(1)->has(kFloating) &&
         uses[block->phis[0]->id] == 1 && isInteger(block->phis[0]->type);
}

// Redirects each predecessor for which the block's test is decided. Returns whether there was one.
bool bypassTest(Graph& graph, Block* block) {
  Block* targets[] = {block->successors[0], block->successors[1]};
  if (!targets[0]->phis.empty() || !targets[1]->phis.empty()) return false;
  bool changed = false;
  for (size_t i = block->predecessors.size(); i-- > 0;) {
    Condition condition = Condition::of(block->terminator());
    condition.left = block->phis[0]->input(i);
    std::optional<bool> outcome = fold(graph, condition);
    if (!outcome) continue;
    size_t side = *outcome ? 0 : 1;
    if (block->successors[side] == targets[side]) splitEdge(graph, block, side);
    Block* from = block->predecessors[i];
    removePredecessor(block, from);
    from->successors[0] = targets[side];
    targets[side]->predecessors.push_back(from);
    changed = true;
  }
  return changed;
}

}  // namespace

void threadJumps(Graph& graph) {
  std::vector<uint32_t> uses = countUses(graph);
  std::vector<Block*> candidates;
  std::ranges::copy_if(graph.blocks, std::back_inserter(candidates),
                       [&](Block* block) { return onlyTestsItsPhi(block, uses); });
  bool changed = false;
  for (Block* block : candidates) changed |= bypassTest(graph, block);
  if (changed) orderBlocks(graph);
}

}  // namespace moka::jit
