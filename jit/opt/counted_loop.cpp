#include "jit/opt/counted_loop.h"

#include <algorithm>
#include <bit>

#include "jit/ir/value_facts.h"
#include "runtime/object/write_barrier.h"

namespace moka::jit {
namespace {

constexpr int64_t kMaxStep = 1 << 20;
constexpr int kMaxCounterDepth = 4;

bool isSmall(int64_t step) { return -kMaxStep <= step && step <= kMaxStep; }

std::optional<int64_t> changeOf(const LoopForest& forest, const Loop& loop, Node* value, Widening widening, int depth) {
  value = unrefined(value);
  if (forest.isInvariant(loop, value)) return 0;
  if (int64_t step = stepOf(loop, value)) return step;
  Op op = value->op;
  if (widening == Widening::Ignored && op == Op::Convert && value->type == Type::I64 &&
      isInteger(value->input(0)->type))
    return changeOf(forest, loop, value->input(0), widening, depth);
  bool scales = (op == Op::Mul || op == Op::Shl) && value->input(1)->isConst() && isSmall(value->input(1)->asInteger());
  if (depth == 0 || (op != Op::Add && op != Op::Sub && !scales)) return std::nullopt;
  std::optional<int64_t> left = changeOf(forest, loop, value->input(0), widening, depth - 1);
  std::optional<int64_t> right = left ? changeOf(forest, loop, value->input(1), widening, depth - 1) : std::nullopt;
  if (!left || !right) return std::nullopt;
  int64_t change = op == Op::Add ? *left + *right : *left - *right;
  if (scales) {
    int64_t operand = value->input(1)->asInteger();
    if (op == Op::Shl && (operand < 0 || operand >= 32)) return std::nullopt;
    change = *left * (op == Op::Mul ? operand : int64_t{1} << operand);
  }
  return isSmall(change) ? std::optional(change) : std::nullopt;
}

// Finds a test that every turn makes, that leaves the loop, and that compares a counter with an invariant limit in a
// way that `accepts`.
std::optional<CountedLoop> findExitTest(const LoopForest& forest, const Loop& loop,
                                        bool (*accepts)(Cond, int64_t step)) {
  if (loop.preheader == nullptr) return std::nullopt;
  for (Block* block : loop.blocks) {
    if (block->terminator()->op != Op::Branch || forest.innermostAt(block) != &loop) continue;
    bool staysIfTrue = forest.contains(loop, block->successors[0]);
    Block* body = block->successors[staysIfTrue ? 0 : 1];
    if (forest.contains(loop, block->successors[staysIfTrue ? 1 : 0]) || !loop.alwaysRuns(body)) continue;
    Condition stays = Condition::of(block->terminator());
    if (!staysIfTrue) stays = stays.negated();
    if (forest.isInvariant(loop, stays.left)) stays = stays.mirrored();
    if (!isInteger(stays.left->type) || !forest.isInvariant(loop, stays.right)) continue;
    int64_t step = changeInEachTurn(forest, loop, stays.left).value_or(0);
    if (step == 0 || !accepts(stays.cond, step)) continue;
    size_t entryIndex = loop.header->indexOfPredecessor(loop.preheader);
    return CountedLoop{unrefined(stays.left), step, stays.cond, stays.right, body, loop.header, entryIndex, &forest};
  }
  return std::nullopt;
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
  constexpr int64_t kShareUnderPauseGoal = 8;  // A collector with a goal for its pauses can wait for less.
  int64_t nodesInTurn = 0;
  for (const Block* block : loop.blocks) {
    for (const Node* node : block->nodes) {
      Op op = node->op;
      bool mayBeLong = op == Op::Call || op == Op::CallLeaf || op == Op::CallRuntime || op == Op::NewArray;
      nodesInTurn += mayBeLong ? kNodesInCall : 1;
    }
  }
  return kNodesBetweenPolls / (heap::usesRanks() ? kShareUnderPauseGoal : 1) / nodesInTurn;
}

bool areKnownToHold(Graph& graph, Conditions conditions) {
  return std::ranges::all_of(conditions, [&](Condition& condition) { return fold(graph, condition) == true; });
}

bool guardLoop(Builder& b, Node* loopEntry, TrapReason reason, Conditions conditions) {
  if (areKnownToHold(b.graph, conditions)) return true;
  if (loopEntry == nullptr || b.graph.classes.hasFailed(blameLoop(loopEntry, reason))) return false;
  if (std::ranges::any_of(conditions, [&](Condition& condition) { return fold(b.graph, condition) == false; }))
    return false;
  for (Condition condition : conditions) b.guard(condition, blameLoop(loopEntry, reason), loopEntry->state);
  return true;
}

bool hasOneExit(const LoopForest& forest, const Loop& loop) {
  int64_t exits = 0;
  for (Block* block : loop.blocks)
    exits += std::ranges::count_if(block->successors, [&](Block* next) { return !forest.contains(loop, next); });
  return exits == 1;
}

Node* atLeastZero(Builder& b, Node* value) {
  return b.select({Cond::Gt, value, b.graph.i64(0)}, value, b.graph.i64(0));
}

Node* widen(Builder& b, Node* value) {
  auto convertOnce = [&](Node* narrow) {
    auto isIt = [&](Node* node) {
      return node->op == Op::Convert && node->type == Type::I64 && node->input(0) == narrow;
    };
    auto known = std::ranges::find_if(b.block->nodes, isIt);
    return known != b.block->nodes.end() ? *known : b.convert(Type::I64, narrow);
  };
  Node* sum = unrefined(value);
  if (sum->type == Type::I32 && sum->op == Op::Add && sum->input(1)->isConst()) {
    Range range = rangeOf(sum->input(0));
    int64_t constant = sum->input(1)->asInteger();
    if (Range{range.low + constant, range.high + constant}.isWithin(Range::of(Type::I32)))
      return b.binary(Op::Add, convertOnce(sum->input(0)), constant);
  }
  return convertOnce(value);
}

Condition isModerate(Builder& b, Node* value) {
  constexpr int64_t kLargest = int64_t{1} << 60;
  return {Cond::Below, b.binary(Op::Add, value, kLargest), b.graph.i64(2 * kLargest)};
}

int64_t stepOf(const Loop& loop, Node* node) {
  if (node->op != Op::Phi || node->block != loop.header || !isInteger(node->type)) return 0;
  int64_t step = 0;
  for (Block* latch : loop.latches) {
    Node* next = unrefined(node->input(loop.header->indexOfPredecessor(latch)));
    if (next->op != Op::Add || unrefined(next->input(0)) != node || !next->input(1)->isConst()) return 0;
    if (latch != loop.latches[0] && step != next->input(1)->asInteger()) return 0;
    step = next->input(1)->asInteger();
  }
  return isSmall(step) ? step : 0;
}

std::optional<int64_t> changeInEachTurn(const LoopForest& forest, const Loop& loop, Node* value, Widening widening) {
  return changeOf(forest, loop, value, widening, kMaxCounterDepth);
}

std::optional<CountedLoop> CountedLoop::find(const LoopForest& forest, const Loop& loop) {
  return findExitTest(forest, loop, [](Cond cond, int64_t step) {
    return step > 0 ? cond == Cond::Lt || cond == Cond::Le : cond == Cond::Gt || cond == Cond::Ge;
  });
}

// The counter meets the limit if it starts on the near side, at a distance that is a multiple of the step.
std::optional<CountedLoop> CountedLoop::makeFromInequality(Graph& graph, const LoopForest& forest, const Loop& loop) {
  std::optional<CountedLoop> counted = findExitTest(forest, loop, [](Cond cond, int64_t step) {
    return cond == Cond::Ne && std::has_single_bit<uint64_t>(std::abs(step));
  });
  if (!counted) return std::nullopt;
  Node* entry = loopEntryOf(loop);
  BuilderAtEnd b(graph, loop.preheader);
  Node* first = counted->firstValue(b);
  Node* excess = b.binary(Op::And, b.binary(Op::Sub, counted->limit, first), std::abs(counted->step) - 1);
  Conditions meets{{counted->rises() ? Cond::Le : Cond::Ge, first, counted->limit},
                   {Cond::Eq, excess, graph.constant(excess->type, 0)}};
  if (!guardLoop(b, entry, TrapReason::Predicate, meets)) return std::nullopt;
  counted->cond = counted->rises() ? Cond::Lt : Cond::Gt;
  Condition stays{counted->cond, counted->counter, counted->limit};
  Block* test = counted->body->predecessors[0];
  (test->successors[0] == counted->body ? stays : stays.negated()).storeIn(test->terminator());
  return counted;
}

Node* CountedLoop::inFirstTurn(Builder& b, Node* value) const {
  value = unrefined(value);
  if (forest->isInvariant(*forest->headedBy(header), value)) return value;
  if (value->op == Op::Phi) return value->input(entryIndex);
  Node* left = inFirstTurn(b, value->input(0));
  if (value->op == Op::Convert) return b.convert(value->type, left);
  return b.binary(value->op, left, inFirstTurn(b, value->input(1)));
}

Condition CountedLoop::cannotWrap(Graph& graph) const {
  int64_t overshoot = std::abs(step) - (isStrict() ? 1 : 0);
  Range all = Range::of(limit->type);
  if (rises()) return {Cond::Le, limit, graph.constant(limit->type, all.high - overshoot)};
  return {Cond::Ge, limit, graph.constant(limit->type, all.low + overshoot)};
}

Node* CountedLoop::turns(Builder& b, Conditions& needs) const {
  Node* first = widen(b, firstValue(b));
  Node* last = widen(b, limit);
  Node* distance = rises() ? b.binary(Op::Sub, last, first) : b.binary(Op::Sub, first, last);
  auto stride = static_cast<uint64_t>(std::abs(step));
  Node* count = b.binary(Op::Add, distance, static_cast<int64_t>(stride) - (isStrict() ? 1 : 0));
  count = std::has_single_bit(stride) ? b.binary(Op::Shr, count, std::countr_zero(stride))
                                      : b.binary(Op::Div, count, std::abs(step));
  if (limit->type == Type::I32) {
    needs.push_back(cannotWrap(b.graph));
  } else {
    needs.insert(needs.end(), {isModerate(b, first), isModerate(b, last), {Cond::Le, count, b.graph.i64(INT32_MAX)}});
  }
  return count;
}

}  // namespace moka::jit
