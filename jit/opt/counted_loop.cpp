#include "jit/opt/counted_loop.h"

#include <algorithm>

#include "jit/ir/cfg.h"

namespace moka::jit {
namespace {

constexpr int64_t kMaxStep = 1 << 20;

// Splits a value into an I32 phi of the loop's header and a constant that is added to it. The phi is nullptr if there
// is none.
std::pair<Node*, int64_t> asPhiPlusConstant(const Loop& loop, Node* value) {
  value = unrefined(value);
  int64_t constant = 0;
  if (value->op == Op::Add && value->input(1)->isConst()) {
    constant = value->input(1)->asInteger();
    value = unrefined(value->input(0));
  }
  bool isCounter = value->op == Op::Phi && value->block == loop.header && value->type == Type::I32;
  return {isCounter ? value : nullptr, constant};
}

// The constant that every back edge adds to the phi, or 0 if they do not agree on one.
int64_t stepOf(const Loop& loop, Node* phi) {
  int64_t step = 0;
  for (Block* latch : loop.latches) {
    auto [base, constant] = asPhiPlusConstant(loop, phi->input(loop.header->indexOfPredecessor(latch)));
    if (base != phi || constant == 0 || (step != 0 && step != constant)) return 0;
    step = constant;
  }
  return std::abs(step) <= kMaxStep ? step : 0;
}

std::optional<CountedLoop> match(const LoopForest& forest, const Loop& loop, Condition stays, Block* body) {
  auto [counter, bias] = asPhiPlusConstant(loop, stays.left);
  if (counter == nullptr || !forest.isInvariant(loop, stays.right)) return std::nullopt;
  int64_t step = stepOf(loop, counter);
  bool approaches =
      step > 0 ? stays.cond == Cond::Lt || stays.cond == Cond::Le : stays.cond == Cond::Gt || stays.cond == Cond::Ge;
  if (step == 0 || !approaches || (bias != 0 && bias != step)) return std::nullopt;
  Node* start = counter->input(loop.header->indexOfPredecessor(loop.preheader));
  return CountedLoop{counter,     start, static_cast<int32_t>(step), static_cast<int32_t>(bias), stays.cond,
                     stays.right, body};
}

}  // namespace

Node* loopEntryOf(const Loop& loop) {
  if (loop.preheader == nullptr) return nullptr;
  // The LoopEntry's frame state must still be right at the end of the preheader, so no node with an effect may follow
  // it.
  for (size_t i = loop.preheader->nodes.size() - 1; i-- > 0;) {
    Node* node = loop.preheader->nodes[i];
    if (node->op == Op::LoopEntry) return node;
    bool changesNothing = node->has(kPure) || node->op == Op::Guard || node->op == Op::Anchor ||
                          (node->op == Op::Load && node->access.ordering == Ordering::Plain);
    if (!changesNothing) break;
  }
  return nullptr;
}

int64_t turnsBetweenPolls(const Loop& loop) {
  constexpr int64_t kNodesBetweenPolls = 1 << 24;  // A few milliseconds.
  // The cost assumed for a call or a new array. A leaf, a callee without a poll, or the zeroing may each pass over a
  // whole array.
  constexpr int64_t kNodesInCall = 1 << 20;
  int64_t nodesInTurn = 0;
  for (const Block* block : loop.blocks) {
    for (const Node* node : block->nodes) {
      Op op = node->op;
      bool mayBeLong = op == Op::Call || op == Op::CallLeaf || op == Op::CallRuntime || op == Op::NewArray;
      nodesInTurn += mayBeLong ? kNodesInCall : 1;
    }
  }
  return kNodesBetweenPolls / nodesInTurn;
}

bool guardLoop(Graph& graph, const Loop& loop, TrapReason reason,
               const std::function<Condition(Builder&)>& makeCondition) {
  Node* entry = loopEntryOf(loop);
  if (entry == nullptr || graph.classes.hasFailed(blameLoop(entry, reason))) return false;
  Node* jump = loop.preheader->terminator();
  loop.preheader->nodes.pop_back();
  Builder b(graph, loop.preheader);
  Condition condition = makeCondition(b);
  bool canHold = fold(graph, condition) != false;
  if (canHold) b.guard(condition, blameLoop(entry, reason), entry->state);
  append(loop.preheader, jump);
  return canHold;
}

std::optional<CountedLoop> CountedLoop::find(const LoopForest& forest, const Loop& loop) {
  if (loop.preheader == nullptr) return std::nullopt;
  for (Block* block : loop.blocks) {
    if (block->terminator()->op != Op::Branch || forest.innermostAt(block) != &loop) continue;
    bool staysIfTrue = forest.contains(loop, block->successors[0]);
    Block* body = block->successors[staysIfTrue ? 0 : 1];
    if (forest.contains(loop, block->successors[staysIfTrue ? 1 : 0]) || !loop.alwaysRuns(body)) continue;
    Condition stays = Condition::of(block->terminator());
    if (!staysIfTrue) stays = stays.negated();
    if (auto counted = match(forest, loop, stays, body)) return counted;
    if (auto counted = match(forest, loop, stays.mirrored(), body)) return counted;
  }
  return std::nullopt;
}

}  // namespace moka::jit
