// The pass `predicate`: replaces the bounds checks in a counted loop by guards before it, called predicates.
//
//   for (i = 0; i < n; i++) { guard i < a.length; ... }   =>   guard n - 1 < a.length; for (...) { ... }
//
// An index that is linear in the counter is within bounds in every turn if it is in the first and the last. Those two
// indices are computed in 64 bits. If both are within bounds, the 32-bit index cannot have wrapped between them.
//
// After a predicate has failed, the loop gets no more of them. A check is then still removed if all its predicates fold
// to true.
#include "jit/ir/builder.h"
#include "jit/ir/cfg.h"
#include "jit/ir/value_facts.h"
#include "jit/opt/counted_loop.h"
#include "jit/opt/passes.h"

namespace moka::jit {
namespace {

constexpr int kMaxIndexDepth = 6;

class Predicator {
 public:
  Predicator(Graph& graph, const LoopForest& forest, const Loop& loop, const CountedLoop& counted, Node* entry)
      : graph_(graph), forest_(forest), loop_(loop), counted_(counted), entry_(entry), b_(graph, loop.preheader) {
    maySpeculate_ = !graph.classes.hasFailed(blameLoop(entry, TrapReason::Predicate));
  }

  void run() {
    Node* jump = loop_.preheader->terminator();
    loop_.preheader->nodes.pop_back();
    for (Block* block : loop_.blocks) {
      if (forest_.innermostAt(block) != &loop_ || !isCovered(block)) continue;
      bool speculates = maySpeculate_ && loop_.alwaysRuns(block);
      for (Node* node : block->nodes) {
        if (isBoundsCheck(node)) predicate(node, speculates);
      }
    }
    append(loop_.preheader, jump);
  }

 private:
  // scale * counter + offset, in 32 bits.
  struct Linear {
    Node* scale;
    Node* offset;
  };

  // Whether the counter is known to be within the limit in this block. If the loop tests before the step, that holds
  // below the test. If it tests after the step, it holds everywhere: the previous turn has tested it, and a predicate
  // checks the first turn.
  bool isCovered(Block* block) const { return counted_.bias != 0 || counted_.body->dominates(block); }

  bool isBoundsCheck(Node* node) const {
    return node->op == Op::Guard && node->cond == Cond::Below && node->input(0)->type == Type::I32 &&
           forest_.isInvariant(loop_, node->input(1)) && !forest_.isInvariant(loop_, node->input(0));
  }

  // Expresses the value as a linear function of the counter, building its scale and offset before the loop. Empty if it
  // is not one.
  std::optional<Linear> linearize(Node* value, int depth) {
    if (forest_.isInvariant(loop_, value)) return Linear{graph_.i32(0), value};
    value = unrefined(value);
    if (value == counted_.counter) return Linear{graph_.i32(1), graph_.i32(0)};
    Op op = value->op;
    if (depth == 0 || (op != Op::Add && op != Op::Sub && op != Op::Mul && op != Op::Shl)) return std::nullopt;
    std::optional<Linear> left = linearize(value->input(0), depth - 1);
    std::optional<Linear> right = left ? linearize(value->input(1), depth - 1) : std::nullopt;
    if (!right) return std::nullopt;
    if (op == Op::Add || op == Op::Sub) {
      return Linear{b_.binary(op, left->scale, right->scale), b_.binary(op, left->offset, right->offset)};
    }
    if (op == Op::Mul && left->scale->isConst(0)) std::swap(left, right);
    if (!right->scale->isConst(0)) return std::nullopt;
    return Linear{b_.binary(op, left->scale, right->offset), b_.binary(op, left->offset, right->offset)};
  }

  Node* wide(Node* value) { return b_.convert(Type::I64, value); }

  // The counter's last value in the body, if the loop runs at all.
  Node* lastValue() {
    if (last_ != nullptr) return last_;
    int step = counted_.step;
    bool isStrict = counted_.cond == Cond::Lt || counted_.cond == Cond::Gt;
    last_ = b_.binary(Op::Add, wide(counted_.limit), !isStrict ? 0 : step > 0 ? -1 : 1);
    if (std::abs(step) != 1) {
      Node* start = wide(counted_.start);
      Node* distance = step > 0 ? b_.binary(Op::Sub, last_, start) : b_.binary(Op::Sub, start, last_);
      Node* excess = std::has_single_bit<uint32_t>(std::abs(step)) ? b_.binary(Op::And, distance, std::abs(step) - 1)
                                                                   : b_.binary(Op::Rem, distance, std::abs(step));
      last_ = b_.binary(step > 0 ? Op::Sub : Op::Add, last_, excess);
    }
    return last_;
  }

  // Whether the value is the length minus a constant. That is below the length without a test, as 64-bit arithmetic on
  // an int cannot wrap.
  static bool isJustBelow(Node* value, Node* length) {
    auto narrow = [](Node* node) { return node->op == Op::Convert ? unrefined(node->input(0)) : nullptr; };
    return value->op == Op::Add && value->input(1)->isConst() && value->input(1)->asInteger() < 0 &&
           narrow(value->input(0)) == unrefined(length);
  }

  // Tries to replace one bounds check. Without `speculates`, it does so only if no guard is needed.
  void predicate(Node* guard, bool speculates) {
    std::optional<Linear> index = linearize(guard->input(0), kMaxIndexDepth);
    Node* length = guard->input(1);
    if (!index || rangeOf(length).low < 0) return;
    auto indexAt = [&](Node* counter) {
      return b_.binary(Op::Add, b_.binary(Op::Mul, counter, wide(index->scale)), wide(index->offset));
    };
    Node* start = wide(counted_.start);
    Node* low = indexAt(start);
    Node* high = indexAt(lastValue());

    std::vector<Condition> predicates;
    bool rises = counted_.step > 0;
    // The counter must not wrap when it steps past its last value.
    predicates.push_back({rises ? Cond::Le : Cond::Ge, b_.binary(Op::Add, lastValue(), counted_.step),
                          graph_.i64(rises ? INT32_MAX : INT32_MIN)});
    if (counted_.bias != 0) predicates.push_back({rises ? Cond::Le : Cond::Ge, start, lastValue()});
    if (index->scale->isConst()) {
      if ((index->scale->asInteger() > 0) != rises) std::swap(low, high);
      predicates.push_back({Cond::Ge, low, graph_.i64(0)});
      if (!isJustBelow(high, length)) predicates.push_back({Cond::Lt, high, wide(length)});
    } else {
      predicates.push_back({Cond::Below, low, wide(length)});
      predicates.push_back({Cond::Below, high, wide(length)});
    }

    for (Condition& condition : predicates) {
      std::optional<bool> outcome = fold(graph_, condition);
      if (outcome ? !*outcome : !speculates) return;
    }
    for (Condition condition : predicates) b_.guard(condition, blameLoop(entry_, TrapReason::Predicate), entry_->state);
    // The check becomes an Anchor, which keeps the access inside the loop. Its payload tells the pass `polls` that an
    // array's length bounds the number of turns.
    guard->op = Op::Anchor;
    guard->set<payload::BoundsLoop>(index->scale->isConst() && !index->scale->isConst(0) &&
                                    loop_.alwaysRuns(guard->block));
    guard->inputs.clear();
    guard->state = nullptr;
  }

  Graph& graph_;
  const LoopForest& forest_;
  const Loop& loop_;
  const CountedLoop& counted_;
  Node* entry_;
  Builder b_;
  bool maySpeculate_;
  Node* last_ = nullptr;
};

}  // namespace

void predicateLoops(Graph& graph) {
  LoopForest forest(graph);
  for (Loop& loop : forest.loops()) {
    Node* entry = loopEntryOf(loop);
    if (entry == nullptr) continue;
    if (auto counted = CountedLoop::find(forest, loop)) Predicator(graph, forest, loop, *counted, entry).run();
  }
  graph.applyReplacements();
}

}  // namespace moka::jit
