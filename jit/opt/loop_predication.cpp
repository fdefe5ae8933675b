// The pass `predicate`: replaces the range checks in a counted loop by guards before it, called predicates.
//
//   for (i = 0; i < n; i++) { guard i < a.length; ... }   =>   guard n - 1 < a.length; for (...) { ... }
//
// A value that changes by the same amount in each turn is within a range in every turn if it is in the first and the
// last. Those two are computed in 64 bits. If both are within the range, a 32-bit value cannot have wrapped between
// them.
//
// After a predicate has failed, the loop gets no more of its kind. A check is then still removed if all its predicates
// fold to true.
#include <algorithm>

#include "jit/ir/value_facts.h"
#include "jit/opt/counted_loop.h"
#include "jit/opt/passes.h"

namespace moka::jit {
namespace {

constexpr int kMaxDepth = 6;
// With this, and fewer than 2^33 turns, a moderate I64 cannot overflow.
constexpr Range kLongStrides{-(1 << 24), 1 << 24};

class Predicator {
 public:
  Predicator(Graph& graph, const LoopForest& forest, const Loop& loop, const CountedLoop& counted, Node* entry)
      : graph_(graph), forest_(forest), loop_(loop), counted_(counted), entry_(entry), b_(graph, loop.preheader) {}

  void run() {
    bool runsAllTurns = hasOneExit(forest_, loop_);
    for (Block* block : loop_.blocks) {
      if (forest_.innermostAt(block) != &loop_) continue;
      for (Node* node : block->nodes) {
        if (node->op == Op::Guard && isInteger(node->input(0)->type)) predicate(node, runsAllTurns);
      }
    }
  }

 private:
  // first + stride * turn, in the arithmetic of its type, where the first turn is 0.
  struct Linear {
    Node* first;
    Node* stride;
  };

  // The last turn in which the block may run. One that comes before the loop's test runs once more than the body.
  Node* lastTurnOf(const Block* block) {
    if (turns_ == nullptr) turns_ = counted_.turns(b_, turnsNeed_);
    if (counted_.body->dominates(block)) return b_.binary(Op::Add, turns_, -1);
    return atLeastZero(b_, turns_);
  }

  // Expresses the value as a line, building its parts before the loop. Empty if it is not one.
  std::optional<Linear> linearize(Node* value, int depth) {
    Type type = value->type;
    if (!forest_.isInvariant(loop_, value)) value = unrefined(value);
    if (forest_.isInvariant(loop_, value)) return Linear{value, graph_.constant(type, 0)};
    if (int64_t step = stepOf(loop_, value))
      return Linear{value->input(counted_.entryIndex), graph_.constant(type, step)};
    Op op = value->op;
    bool converts = op == Op::Convert && isInteger(value->input(0)->type);
    if (depth == 0 || (op != Op::Add && op != Op::Sub && op != Op::Mul && op != Op::Shl && !converts))
      return std::nullopt;
    std::optional<Linear> left = linearize(value->input(0), depth - 1);
    if (!left) return std::nullopt;
    if (converts) {
      // An int that wraps around would not stay on a line once it is a long.
      if (type == Type::I64 && !requireWithin(*left, {}, {})) return std::nullopt;
      return Linear{b_.convert(type, left->first), b_.convert(type, left->stride)};
    }
    std::optional<Linear> right = linearize(value->input(1), depth - 1);
    if (!right) return std::nullopt;
    if (op == Op::Add || op == Op::Sub)
      return Linear{b_.binary(op, left->first, right->first), b_.binary(op, left->stride, right->stride)};
    if (op == Op::Mul && left->stride->isConst(0)) std::swap(left, right);
    if (!right->stride->isConst(0)) return std::nullopt;
    return Linear{b_.binary(op, left->first, right->first), b_.binary(op, left->stride, right->first)};
  }

  // One end of a range: the value must be `cond limit`. Without a limit, it is the end of the value's type.
  struct Bound {
    Cond cond = Cond::Eq;
    Node* limit = nullptr;
  };

  // Whether the value is a limit minus a constant. That is below the limit without a test, as 64-bit arithmetic on an
  // int cannot wrap.
  static bool isJustBelow(Node* value, Node* limit) {
    auto narrow = [](Node* node) { return node->op == Op::Convert ? unrefined(node->input(0)) : nullptr; };
    return value->op == Op::Add && value->input(1)->isConst() && value->input(1)->asInteger() < 0 &&
           limit->type == Type::I32 && narrow(value->input(0)) == unrefined(limit);
  }

  // The line's value in the last turn. A constant part of the turn is added last, so that the other terms may cancel.
  Node* lastValueOf(Node* first, Node* stride) {
    bool hasConstant = lastTurn_->op == Op::Add && lastTurn_->input(1)->isConst();
    Node* turn = hasConstant ? lastTurn_->input(0) : lastTurn_;
    Node* sum = stride->isConst(-1) ? b_.binary(Op::Sub, first, turn)
                                    : b_.binary(Op::Add, first, b_.binary(Op::Mul, turn, stride));
    return hasConstant ? b_.binary(Op::Add, sum, b_.binary(Op::Mul, stride, lastTurn_->input(1))) : sum;
  }

  // Adds the predicates under which the line stays within the bounds in all turns. Returns false if there are none.
  bool requireWithin(Linear line, Bound lower, Bound upper) {
    bool isLong = line.first->type == Type::I64;
    if (isLong && !rangeOf(line.stride).isWithin(kLongStrides)) return false;
    Node* first = widen(b_, line.first);
    Node* stride = b_.convert(Type::I64, line.stride);
    Node* last = lastValueOf(first, stride);
    if (isLong) {
      predicates_.push_back(isModerate(b_, first));
    } else {
      if (lower.limit == nullptr) lower = {Cond::Ge, graph_.i32(INT32_MIN)};
      if (upper.limit == nullptr) upper = {Cond::Le, graph_.i32(INT32_MAX)};
    }
    auto require = [&](Node* value, Bound bound) {
      if (bound.limit == nullptr || (bound.cond == Cond::Lt && isJustBelow(value, bound.limit))) return;
      predicates_.push_back({bound.cond, value, b_.convert(Type::I64, bound.limit)});
    };
    Range strides = rangeOf(stride);
    if (strides.high >= 0) require(first, lower);
    if (strides.low < 0) require(last, lower);
    if (strides.high >= 0) require(last, upper);
    if (strides.low < 0) require(first, upper);
    return true;
  }

  // Tries to replace one guard. A bounds check is expected to hold in all turns that the counter allows. Any other
  // guard is only if nothing else ends the loop sooner.
  void predicate(Node* guard, bool runsAllTurns) {
    Condition check = Condition::of(guard);
    if (forest_.isInvariant(loop_, check.left)) check = check.mirrored();
    bool isUnsigned = check.cond == Cond::Below || check.cond == Cond::BelowEq;
    bool isSigned = check.cond >= Cond::Lt && check.cond <= Cond::Gt;
    if (!(isUnsigned || isSigned) || forest_.isInvariant(loop_, check.left) || !forest_.isInvariant(loop_, check.right))
      return;

    lastTurn_ = lastTurnOf(guard->block);
    predicates_ = turnsNeed_;
    std::optional<Linear> line = linearize(check.left, kMaxDepth);
    Bound lower;
    Bound upper;
    (check.cond == Cond::Gt || check.cond == Cond::Ge ? lower : upper) = {check.cond, check.right};
    if (isUnsigned) {
      lower = {Cond::Ge, graph_.constant(check.left->type, 0)};
      upper.cond = check.cond == Cond::Below ? Cond::Lt : Cond::Le;
    }
    if (!line || !requireWithin(*line, lower, upper)) return;

    bool alwaysRuns = loop_.alwaysRuns(guard->block);
    bool isBoundsCheck = isUnsigned && guard->trap.reason != TrapReason::Unreached;
    bool speculates = alwaysRuns && (isBoundsCheck || runsAllTurns);
    TrapReason reason = isBoundsCheck ? TrapReason::Predicate : TrapReason::Monotonic;
    if (!guardLoop(b_, speculates ? entry_ : nullptr, reason, predicates_)) return;
    // The check becomes an Anchor, which keeps the access inside the loop. Its payload tells the pass `polls` that a
    // length bounds the number of turns.
    guard->op = Op::Anchor;
    guard->set<payload::BoundsLoop>(line->stride->isConst() && !line->stride->isConst(0) && alwaysRuns &&
                                    (isUnsigned || !check.right->isConst()));
    guard->inputs.clear();
    guard->state = nullptr;
  }

  Graph& graph_;
  const LoopForest& forest_;
  const Loop& loop_;
  const CountedLoop& counted_;
  Node* entry_;
  BuilderAtEnd b_;
  Node* turns_ = nullptr;
  Conditions turnsNeed_;  // What must hold for `turns_` to be right.

  // For the guard that is being replaced.
  Node* lastTurn_ = nullptr;
  Conditions predicates_;
};

}  // namespace

void predicateLoops(Graph& graph) {
  LoopForest forest(graph);
  for (Loop& loop : forest.loops()) {
    Node* entry = loopEntryOf(loop);
    if (entry == nullptr) continue;
    std::optional<CountedLoop> counted = CountedLoop::find(forest, loop);
    if (!counted) counted = CountedLoop::makeFromInequality(graph, forest, loop);
    if (counted) Predicator(graph, forest, loop, *counted, entry).run();
  }
  graph.applyReplacements();
}

}  // namespace moka::jit
