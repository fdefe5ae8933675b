// The pass `closed-forms`: replaces a counted loop that only adds invariant amounts to its variables by one
// multiplication for each.
//
//   for (i = 0; i < n; i++) s += k   =>   s += k * max(n, 0)
//
// LLVM can do that too, but not while the loop polls.
#include <algorithm>

#include "jit/ir/value_facts.h"
#include "jit/opt/counted_loop.h"
#include "jit/opt/passes.h"

namespace moka::jit {
namespace {

// Whether the loop has no effect, and is left only by the test in its header.
bool onlyComputes(const Loop& loop) {
  return std::ranges::all_of(loop.blocks, [&](const Block* block) {
    return std::ranges::all_of(block->nodes, [&](const Node* node) {
      return node->has(kPure) || node->op == Op::Poll || node->op == Op::Anchor || node->op == Op::Jump ||
             node == loop.header->terminator();
    });
  });
}

// Returns the invariant value that each turn adds to a phi of the header, or nullptr if the phi changes otherwise.
Node* amountOf(const LoopForest& forest, const Loop& loop, Node* phi) {
  Node* next = unrefined(phi->input(loop.header->indexOfPredecessor(loop.latches[0])));
  if (next->op != Op::Add || !isInteger(next->type)) return nullptr;
  for (int side : {0, 1}) {
    if (unrefined(next->input(side)) == phi && forest.isInvariant(loop, next->input(1 - side)))
      return next->input(1 - side);
  }
  return nullptr;
}

// Makes the variables enter the loop with their last values, and the test fail at once. `simplify` removes the rest.
void close(Graph& graph, const LoopForest& forest, const Loop& loop, const CountedLoop& counted) {
  Node* entry = loopEntryOf(loop);
  BuilderAtEnd b(graph, loop.preheader);
  Conditions needs;
  Node* turns = counted.turns(b, needs);
  if (!guardLoop(b, entry, TrapReason::Predicate, needs)) return;
  turns = atLeastZero(b, turns);
  for (Node* phi : loop.header->phis) {
    Node* total = b.binary(Op::Mul, b.convert(phi->type, turns), amountOf(forest, loop, phi));
    phi->inputs[counted.entryIndex] = b.binary(Op::Add, phi->input(counted.entryIndex), total);
  }
  bool staysIfTrue = loop.header->successors[0] == counted.body;
  Condition{staysIfTrue ? Cond::Ne : Cond::Eq, graph.i32(0), graph.i32(0)}.storeIn(loop.header->terminator());
}

}  // namespace

void closeLoops(Graph& graph) {
  LoopForest forest(graph);
  for (Loop& loop : forest.loops()) {
    if (loop.latches.size() != 1 || !onlyComputes(loop)) continue;
    if (!std::ranges::all_of(loop.header->phis, [&](Node* phi) { return amountOf(forest, loop, phi); })) continue;
    if (std::optional<CountedLoop> counted = CountedLoop::find(forest, loop)) close(graph, forest, loop, *counted);
  }
}

}  // namespace moka::jit
