// The pass `mark-ranges`: marks the cards for all of a loop's stores to an array of references at once, before the
// loop. A card mark for each element would cost twice as much as the store.
//
// The collector reads cards only at safepoints, so the loop must have none. Nor may it have a second exit: an
// insertion that stops after one element would pay for marking the whole array.
#include <algorithm>
#include <cstdlib>

#include "jit/ir/value_facts.h"
#include "jit/opt/counted_loop.h"
#include "jit/opt/passes.h"
#include "runtime/object/write_barrier.h"

namespace moka::jit {
namespace {

// A loop that usually ends sooner than this would gain less than the call costs.
constexpr float kLeastTurns = 16;

bool hasSafepoint(const Loop& loop) {
  return std::ranges::any_of(loop.blocks, [](const Block* block) {
    return std::ranges::any_of(block->nodes, [](const Node* node) { return node->has(kSafepoint); });
  });
}

bool isLong(const CountedLoop& counted) {
  const Block* test = counted.body->predecessors[0];
  return test->probabilities[test->successors[0] == counted.body ? 1 : 0] < 1 / kLeastTurns;
}

bool storesElementWithMark(const Node* node) {
  return node->op == Op::Store && node->access.type == MemoryType::HeapRef && !node->access.skipsBarrier &&
         node->access.alias >= kAliasFirstArray && node->access.alias < kAliasFirstField && !node->input(2)->isNull();
}

void markBefore(Graph& graph, const LoopForest& forest, const Loop& loop, const CountedLoop& counted, Node* store) {
  Node* array = store->input(0);
  Node* index = store->input(1);
  std::optional<int64_t> step = changeInEachTurn(forest, loop, index);
  if (!forest.isInvariant(loop, array) || index->type != Type::I32 || std::abs(step.value_or(0)) != 1) return;
  BuilderAtEnd b(graph, loop.preheader);
  Conditions needs;
  Node* turns = counted.turns(b, needs);
  if (!areKnownToHold(graph, needs)) return;
  // The store may come before the test, and then it runs once more than the test passes.
  Node* first = widen(b, counted.inFirstTurn(b, index));
  Node* last = b.binary(step == 1 ? Op::Add : Op::Sub, first, atLeastZero(b, turns));
  b.callLeaf(graph.classes.addressOf(SlowPath::MarkElements), Type::Void, {array, first, last}, kAliasVm);
  store->access.skipsBarrier = true;
}

}  // namespace

void markRanges(Graph& graph) {
  if (heap::usesRanks()) return;
  LoopForest forest(graph);
  for (Loop& loop : forest.loops()) {
    if (!loop.isInnermost || hasSafepoint(loop) || !hasOneExit(forest, loop)) continue;
    std::optional<CountedLoop> counted = CountedLoop::find(forest, loop);
    if (!counted || !isLong(*counted)) continue;
    for (Block* block : loop.blocks) {
      for (Node* node : block->nodes) {
        if (storesElementWithMark(node) && loop.alwaysRuns(block)) markBefore(graph, forest, loop, *counted, node);
      }
    }
  }
}

}  // namespace moka::jit
