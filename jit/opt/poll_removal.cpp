// The pass `polls`: removes the safepoint poll from the header of an innermost counted loop that is sure to end soon.
// Either the ranges of its start and limit prove that, or the loop passes over an array and a guard before it checks
// the number of turns.
#include <algorithm>

#include "jit/ir/value_facts.h"
#include "jit/opt/counted_loop.h"
#include "jit/opt/passes.h"

namespace moka::jit {
namespace {

// A guard that allowed fewer turns than this would fail too often.
constexpr int64_t kLeastTurnsToGuard = 1 << 14;

bool isBoundedByArray(const Loop& loop) {
  return std::ranges::any_of(loop.blocks, [](Block* block) {
    return std::ranges::any_of(block->nodes,
                               [](Node* node) { return node->op == Op::Anchor && node->get<payload::BoundsLoop>(); });
  });
}

// Returns whether the loop ends within turnsBetweenPolls(), adding a guard for that if necessary.
bool ensureEndsSoon(Graph& graph, const Loop& loop, const CountedLoop& counted) {
  int64_t mostTurns = turnsBetweenPolls(loop);
  Node* entry = mostTurns >= kLeastTurnsToGuard && isBoundedByArray(loop) ? loopEntryOf(loop) : nullptr;
  BuilderAtEnd b(graph, loop.preheader);
  Conditions endsSoon;
  Node* turns = counted.turns(b, endsSoon);
  endsSoon.push_back({Cond::Le, turns, graph.i64(mostTurns)});
  return guardLoop(b, entry, TrapReason::LongLoop, endsSoon);
}

// Clamps the limit to what a guard has checked it against. LLVM then sees that the counter does not wrap, without which
// it cannot count the turns of a loop with a longer step.
void showLimitToLlvm(Graph& graph, const Loop& loop, const CountedLoop& counted) {
  Condition fits = counted.cannotWrap(graph);
  if (!graph.tier().usesLlvm() || areKnownToHold(graph, {fits})) return;
  Node* clamped = BuilderAtEnd(graph, loop.preheader).select(fits, fits.left, fits.right);
  std::ranges::replace(counted.body->predecessors[0]->terminator()->inputs, counted.limit, clamped);
}

// Removes only the header's poll. An irreducible cycle within the loop has polls of its own, which stay.
void removePollOf(const Loop& loop) {
  auto poll = std::ranges::find(loop.header->nodes, Op::Poll, &Node::op);
  if (poll != loop.header->nodes.end()) loop.header->nodes.erase(poll);
}

}  // namespace

void removePolls(Graph& graph) {
  LoopForest forest(graph);
  for (Loop& loop : forest.loops()) {
    std::optional<CountedLoop> counted = loop.isInnermost ? CountedLoop::find(forest, loop) : std::nullopt;
    if (!counted || !ensureEndsSoon(graph, loop, *counted)) continue;
    removePollOf(loop);
    showLimitToLlvm(graph, loop, *counted);
  }
}

}  // namespace moka::jit
