// The pass `number-values`: replaces a computation by an equal one that dominates it, and removes guards and branches
// that an earlier test has decided.
//
//   if (i < 10) { if (i < 20) A else B }   =>   if (i < 10) A
//
// It walks the blocks in order, with a table of the values computed so far and a list of the facts that tests have
// established. Only entries from blocks that dominate the current one are used.
//
// Invariant: a removed guard is replaced by the guard that decided it, or by an Anchor below the deciding branch. So an
// access that depended on it still cannot move above the test that makes it safe.
#include <algorithm>
#include <unordered_map>

#include "jit/ir/cfg.h"
#include "jit/ir/fold.h"
#include "jit/ir/value_facts.h"
#include "jit/opt/passes.h"

namespace moka::jit {
namespace {

// How many of a value's latest facts are looked at, which keeps long chains of tests from taking quadratic time.
constexpr int kMaxFacts = 48;

// Two integers relate in one of five ways: equal, or one of the four combinations of signed and unsigned order. Returns
// a bit for each way in which the condition holds.
uint8_t outcomesOf(Cond cond) {
  constexpr uint8_t kEqual = 1, kLessBelow = 2, kLessAbove = 4, kGreaterBelow = 8, kGreaterAbove = 16, kAll = 31;
  switch (cond) {
    case Cond::Eq: return kEqual;
    case Cond::Lt: return kLessBelow | kLessAbove;
    case Cond::Gt: return kGreaterBelow | kGreaterAbove;
    case Cond::Below: return kLessBelow | kGreaterBelow;
    case Cond::Above: return kLessAbove | kGreaterAbove;
    default: return kAll & ~outcomesOf(negate(cond, Type::I32));
  }
}

// The outcome of `cond`, if it is the same for all the relations in the set `possible`.
std::optional<bool> decide(uint8_t possible, Cond cond) {
  if ((possible & ~outcomesOf(cond)) == 0) return true;
  if ((possible & outcomesOf(cond)) == 0) return false;
  return std::nullopt;
}

// What is left of a value's range once `value cond other` is known.
Range narrow(Range range, Cond cond, Range other) {
  switch (cond) {
    case Cond::Eq: return {std::max(range.low, other.low), std::min(range.high, other.high)};
    case Cond::Ne:
      if (other.low != other.high || range.low >= range.high) return range;
      return {range.low + (range.low == other.low), range.high - (range.high == other.low)};
    case Cond::Lt: return other.high == INT64_MIN ? range : Range{range.low, std::min(range.high, other.high - 1)};
    case Cond::Le: return {range.low, std::min(range.high, other.high)};
    case Cond::Gt: return other.low == INT64_MAX ? range : Range{std::max(range.low, other.low + 1), range.high};
    case Cond::Ge: return {std::max(range.low, other.low), range.high};
    case Cond::Below:
    case Cond::BelowEq:
      if (other.low < 0) return range;
      return narrow({std::max<int64_t>(range.low, 0), range.high}, cond == Cond::Below ? Cond::Lt : Cond::Le, other);
    default: return range;
  }
}

struct ValueHash {
  size_t operator()(Node* node) const {
    size_t hash = static_cast<size_t>(node->op) + 64 * (node->rawPayload + node->access.offset);
    for (Node* input : node->inputs) hash = hash * 31 + (node->op == Op::Refine ? input : unrefined(input))->id;
    return hash;
  }
};

struct SameValue {
  bool operator()(Node* a, Node* b) const {
    if (a->op != b->op || a->type != b->type || a->cond != b->cond || a->rawPayload != b->rawPayload ||
        a->access != b->access || a->refType != b->refType) {
      return false;
    }
    if (a->op == Op::Refine) return a->inputs == b->inputs;
    return std::ranges::equal(a->inputs, b->inputs, {}, unrefined, unrefined);
  }
};

class ValueNumbering {
 public:
  explicit ValueNumbering(Graph& graph) : graph_(graph), anchors_(graph.blocks.size()) {}

  void run() {
    for (Block* block : graph_.blocks) {
      path_.moveTo(block);
      learnFromBranch(block);
      for (Node* node : block->nodes) visit(node);
    }
    for (Node* anchor : anchors_) {
      if (anchor != nullptr) anchor->block->nodes.insert(anchor->block->nodes.begin(), anchor);
    }
    for (auto [block, side] : decidedBranches_) keepOnlySuccessor(block, side);
    if (!decidedBranches_.empty()) orderBlocks(graph_);
    graph_.applyReplacements();
  }

 private:
  // `subject cond other` holds below `guard`, or else in all of `block`. If `other` is null, the subject has `type`.
  struct Fact {
    Cond cond;
    Node* other;
    RefType type;
    Block* block;
    Node* guard;
    // The index of the previous fact about the same subject, or -1.
    int earlier;
  };

  struct Decision {
    bool outcome;
    const Fact* fact;
  };

  void visit(Node* node) {
    for (Node*& input : node->inputs) input = resolve(input);
    if (node->op == Op::Guard || node->op == Op::Branch) return visitTest(node);
    if (Node* folded = fold(graph_, node); folded != node) {
      node->replacement = folded;
    } else if (node->has(kPure) || (node->op == Op::Load && node->access.alias == kAliasImmutable)) {
      auto [entry, isNew] = values_.try_emplace(node, node);
      if (!isNew && path_.contains(entry->second->block)) {
        node->replacement = entry->second;
      } else {
        entry->second = node;
      }
    }
  }

  void visitTest(Node* node) {
    Condition condition = Condition::of(node);
    if (fold(graph_, condition)) return;  // Left to simplify().
    condition.storeIn(node);
    std::optional<Decision> decision = decideByFacts(condition);
    if (!decision) {
      if (node->op == Op::Guard) learn(condition, node->block, node);
    } else if (node->op == Op::Branch) {
      decidedBranches_.emplace_back(node->block, decision->outcome ? 0 : 1);
    } else if (decision->outcome) {
      node->replacement = proofOf(*decision->fact);
    }
  }

  // The node below which the fact holds: its guard, or an Anchor at the start of its block.
  Node* proofOf(const Fact& fact) {
    if (fact.guard != nullptr) return fact.guard;
    Node*& anchor = anchors_[fact.block->id];
    if (anchor == nullptr) {
      anchor = graph_.newNode(Op::Anchor, Type::Void);
      anchor->block = fact.block;
    }
    return anchor;
  }

  void learnFromBranch(Block* block) {
    if (block->predecessors.size() != 1) return;
    Block* from = block->predecessors[0];
    if (from->terminator()->op != Op::Branch) return;
    Condition condition = Condition::of(from->terminator());
    learn(from->successors[0] == block ? condition : condition.negated(), block, nullptr);
  }

  void learn(Condition condition, Block* block, Node* guard) {
    Node* left = unrefined(condition.left);
    Node* right = unrefined(condition.right);
    if (isFloat(left->type)) return;
    record(left, {condition.cond, right, {}, block, guard, 0});
    record(right, {mirror(condition.cond), left, {}, block, guard, 0});
    RefType type;
    if (left->op == Op::InstanceOf && right->isConst(0) && condition.cond == Cond::Ne) {
      type = {left->refType.klass, false, !left->get<payload::NullPasses>()};
    } else if (isClassOf(left) && right->isAddress() && condition.cond == Cond::Eq) {
      type = {classIn(right), true, true};
    } else {
      return;
    }
    Node* object = unrefined(left->input(0));
    record(object, {Cond::Eq, nullptr, type, block, guard, 0});
    if (type.nonNull) record(object, {Cond::Ne, graph_.null(), {}, block, guard, 0});
  }

  void record(Node* subject, Fact fact) {
    if (subject->has(kFloating)) return;
    if (subject->id >= latestFact_.size()) latestFact_.resize(graph_.nodeCount(), -1);
    fact.earlier = std::exchange(latestFact_[subject->id], static_cast<int>(facts_.size()));
    facts_.push_back(fact);
  }

  // Calls `visit` on the facts about the subject that hold in the current block, newest first, until one gives an
  // outcome.
  template <typename Visit>
  std::optional<Decision> searchFacts(Node* subject, Visit visit) {
    int index = subject->id < latestFact_.size() ? latestFact_[subject->id] : -1;
    for (int seen = 0; index >= 0 && seen < kMaxFacts; index = facts_[index].earlier, seen++) {
      if (!path_.contains(facts_[index].block)) continue;
      if (std::optional<bool> outcome = visit(facts_[index])) return Decision{*outcome, &facts_[index]};
    }
    return std::nullopt;
  }

  std::optional<Decision> decideByType(Node* test, Cond cond) {
    return searchFacts(unrefined(test->input(0)), [&](const Fact& fact) -> std::optional<bool> {
      if (fact.other != nullptr) return std::nullopt;
      std::optional<bool> passes = isInstance(graph_.classes, fact.type, test->refType.klass);
      bool isNonNull = fact.type.nonNull || test->input(0)->refType.nonNull;
      if (!passes || (!isNonNull && *passes != test->get<payload::NullPasses>())) return std::nullopt;
      return *passes == (cond == Cond::Ne);
    });
  }

  std::optional<Decision> decideByFacts(Condition condition) {
    Node* left = unrefined(condition.left);
    Node* right = unrefined(condition.right);
    if (isFloat(left->type)) return std::nullopt;
    if (left->op == Op::InstanceOf && right->isConst(0) && condition.cond <= Cond::Ne) {
      if (auto decision = decideByType(left, condition.cond)) return decision;
    }
    bool isOrdered = isInteger(left->type);
    Range rightRange = isOrdered ? rangeOf(right) : Range{};
    auto direct = searchFacts(left, [&](const Fact& fact) -> std::optional<bool> {
      if (fact.other == right) {
        if (auto outcome = decide(outcomesOf(fact.cond), condition.cond)) return outcome;
      }
      if (!isOrdered || fact.other == nullptr) return std::nullopt;
      if (fact.cond == Cond::Eq && fact.other->isAddress() && right->isAddress() && condition.cond <= Cond::Ne)
        return condition.cond == Cond::Ne;
      return compareWithin(narrow(rangeOf(left), fact.cond, rangeOf(fact.other)), fact, condition.cond, right,
                           rightRange);
    });
    if (direct || !isOrdered) return direct;
    // Now try the facts about the right operand. For example, index 2 is within a length that is known to exceed 5.
    return searchFacts(right, [&](const Fact& fact) -> std::optional<bool> {
      if (fact.other == nullptr) return std::nullopt;
      Range range = rightRange.low >= 0 && fact.cond == Cond::Above
                        ? narrow(rightRange, Cond::Gt, {std::max<int64_t>(rangeOf(fact.other).low, 0), INT64_MAX})
                        : narrow(rightRange, fact.cond, rangeOf(fact.other));
      return range.low <= range.high ? compareRanges(condition.cond, rangeOf(left), range) : std::nullopt;
    });
  }

  static std::optional<bool> compareWithin(Range range, const Fact& fact, Cond cond, Node* right, Range rightRange) {
    if (range.low > range.high) return std::nullopt;
    // Signed and unsigned order agree between values that are not negative.
    if (fact.other == right && range.low >= 0 && rightRange.low >= 0) {
      uint8_t mixed =
          (outcomesOf(Cond::Lt) & outcomesOf(Cond::Above)) | (outcomesOf(Cond::Gt) & outcomesOf(Cond::Below));
      if (auto outcome = decide(outcomesOf(fact.cond) & ~mixed, cond)) return outcome;
    }
    return compareRanges(cond, range, rightRange);
  }

  Graph& graph_;
  DominatorPath path_;
  std::unordered_map<Node*, Node*, ValueHash, SameValue> values_;
  std::vector<Fact> facts_;
  std::vector<int> latestFact_;  // By node id.
  std::vector<Node*> anchors_;   // By block id.
  std::vector<std::pair<Block*, size_t>> decidedBranches_;
};

}  // namespace

void numberValues(Graph& graph) { ValueNumbering(graph).run(); }

}  // namespace moka::jit
