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
  bool rises = counted.step > 0;
  Node* low = rises ? counted.start : counted.limit;
  Node* high = rises ? counted.limit : counted.start;
  int64_t turns = turnsBetweenPolls(loop);
  int64_t longestDistance = turns * std::abs(int64_t{counted.step});

  Range limit = rangeOf(counted.limit);
  bool cannotWrap = Range::of(Type::I32).contains((rises ? limit.high : limit.low) + counted.step);
  if (cannotWrap && rangeOf(high).high - rangeOf(low).low <= longestDistance) return true;

  if (turns < kLeastTurnsToGuard || !isBoundedByArray(loop)) return false;
  return guardLoop(graph, loop, TrapReason::LongLoop, [&](Builder& b) {
    Node* distance = b.binary(Op::Sub, b.convert(Type::I64, high), b.convert(Type::I64, low));
    return Condition{Cond::Le, distance, graph.i64(longestDistance)};
  });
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
    if (counted && ensureEndsSoon(graph, loop, *counted)) removePollOf(loop);
  }
}

}  // namespace moka::jit
