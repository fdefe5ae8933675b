// Every loop starts with a poll at its header. An innermost loop may do without if it is sure to end soon, since a
// pass over one array takes no longer than copying it, which does not poll either.
#include <algorithm>

#include "jit/ir/value_facts.h"
#include "jit/opt/counted_loop.h"
#include "jit/opt/passes.h"

namespace moka::jit {
namespace {

constexpr int64_t kMaxTurnsWithoutPoll = 1 << 16;

bool endsSoon(const LoopForest& forest, const Loop& loop) {
  std::optional<CountedLoop> counted = loop.isInnermost ? CountedLoop::find(forest, loop) : std::nullopt;
  if (!counted) return false;
  Range start = rangeOf(counted->start);
  Range limit = rangeOf(counted->limit);
  bool rises = counted->step > 0;
  bool cannotWrap = Range::of(Type::I32).contains((rises ? limit.high : limit.low) + counted->step);
  if (cannotWrap && (rises ? limit.high - start.low : start.high - limit.low) <= kMaxTurnsWithoutPoll) return true;
  return std::ranges::any_of(loop.blocks, [](Block* block) {
    return std::ranges::any_of(block->nodes, [](Node* node) { return node->op == Op::Anchor && node->bits != 0; });
  });
}

// An irreducible cycle within the loop has polls of its own, which stay.
void removePollOf(const Loop& loop) {
  auto poll = std::ranges::find(loop.header->nodes, Op::Poll, &Node::op);
  if (poll != loop.header->nodes.end()) loop.header->nodes.erase(poll);
}

}  // namespace

void removePolls(Graph& graph) {
  LoopForest forest(graph);
  for (Loop& loop : forest.loops()) {
    if (endsSoon(forest, loop)) removePollOf(loop);
  }
}

}  // namespace moka::jit
