// The pass `hoist`: moves computations, loads and guards that give the same result in every turn out of their loop.
//
//   loop { guard a != null; x = a.length; ... }   =>   guard a != null; x = a.length; loop { ... }
//
// A node may move once its inputs are outside the loop. That is safe even for a load, whose base and index are Refines
// of the guards that protect it. A guard moves only if every turn runs it. If it then fails before the loop, the
// interpreter runs the loop, and the next compilation leaves that loop's guards in place.
#include "jit/ir/cfg.h"
#include "jit/opt/counted_loop.h"
#include "jit/opt/memory_effects.h"
#include "jit/opt/passes.h"
#include "jit/opt/vm_layout.h"
#include "runtime/thread/thread.h"

namespace moka::jit {
namespace {

// Nothing is moved from a block that runs in less than this share of the turns: it would occupy a register for the
// whole loop.
constexpr double kLeastShareOfTurns = 0.2;

// Reference.reachabilityFence is a store to the thread's scratch field.
bool keepsAlive(const Node* node) {
  return node->op == Op::Store && node->input(0)->op == Op::Thread &&
         node->access == vmStateAt(MemoryType::RawRef, offsetof(Thread, scratch));
}

// Moves the reachability fences of invariant objects to the loop's exits, from where they cover all its turns.
void sinkFences(Graph& graph, const LoopForest& forest, const Loop& loop) {
  auto canSink = [&](const Node* node) { return keepsAlive(node) && forest.isInvariant(loop, node->input(2)); };
  std::vector<Node*> fences;
  std::vector<Block*> exits;
  for (Block* block : loop.blocks) {
    for (Node* node : block->nodes) {
      auto repeats = [&](const Node* fence) { return fence->input(2) == node->input(2); };
      if (canSink(node) && std::ranges::none_of(fences, repeats)) fences.push_back(node);
    }
    std::ranges::copy_if(block->successors, std::back_inserter(exits),
                         [&](Block* next) { return !forest.contains(loop, next); });
  }
  if (fences.empty() || exits.empty()) return;
  for (Block* block : loop.blocks) std::erase_if(block->nodes, canSink);
  for (Block* exit : exits) {
    for (Node* fence : fences) (*exit->nodes.insert(exit->nodes.begin(), graph.copyNode(*fence)))->block = exit;
  }
}

void hoistFrom(Graph& graph, const LoopForest& forest, const Loop& loop) {
  Node* entry = loopEntryOf(loop);
  bool movesGuards = entry != nullptr && !graph.classes.hasFailed(blameLoop(entry, TrapReason::Invariant));
  ChangedMemory changed(loop);
  for (Block* block : loop.blocks) {
    if (forest.innermostAt(block) != &loop) continue;
    if (block->frequency < loop.header->frequency * kLeastShareOfTurns) continue;
    bool alwaysRuns = loop.alwaysRuns(block);
    auto canMove = [&](Node* node) {
      if (node->op == Op::Guard) return movesGuards && alwaysRuns;
      if (node->op == Op::Load)
        return node->access.ordering == Ordering::Plain && !changed.includes(node->access.alias);
      return node->has(kPure);
    };
    std::erase_if(block->nodes, [&](Node* node) {
      auto isInvariant = [&](Node* input) { return forest.isInvariant(loop, input); };
      if (!canMove(node) || !std::ranges::all_of(node->inputs, isInvariant)) return false;
      if (node->op == Op::Guard) {
        node->state = entry->state;
        node->trap = blameLoop(entry, TrapReason::Invariant);
      }
      insertBeforeTerminator(loop.preheader, node);
      return true;
    });
  }
}

}  // namespace

void hoistInvariants(Graph& graph) {
  LoopForest forest(graph);
  if (forest.loops().empty()) return;
  estimateFrequencies(graph, forest);
  for (Loop& loop : forest.loops()) {
    if (loop.preheader == nullptr) continue;
    hoistFrom(graph, forest, loop);
    if (loop.isInnermost) sinkFences(graph, forest, loop);
  }
}

}  // namespace moka::jit
