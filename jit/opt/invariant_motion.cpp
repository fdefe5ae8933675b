// A value may leave a loop once its inputs have. That is safe even for a load, because it takes its base and index
// from the guards that protect it. A guard may leave if every turn runs it: should it fail early, the interpreter
// runs the loop, and the next compilation leaves that loop's guards in place.
#include "jit/ir/cfg.h"
#include "jit/opt/counted_loop.h"
#include "jit/opt/memory_effects.h"
#include "jit/opt/passes.h"

namespace moka::jit {
namespace {

// A value that fewer turns than this need is not worth a register for the whole loop.
constexpr double kLeastShareOfTurns = 0.2;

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
    if (loop.preheader != nullptr) hoistFrom(graph, forest, loop);
  }
}

}  // namespace moka::jit
