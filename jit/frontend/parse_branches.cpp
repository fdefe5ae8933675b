// Conditional branches, switches and ret, with their counters at level 2 and their pruning above it.
#include <algorithm>
#include <map>

#include "jit/frontend/method_parser.h"
#include "jit/ir/cfg.h"

namespace moka::jit {
namespace {

// With fewer executions than this, a side that was never taken may just not have had its turn.
constexpr uint64_t kLeastCountToPrune = 40;
constexpr size_t kLeastRangesForTable = 5;
constexpr int64_t kMostSlotsPerRange = 8;

// Consecutive keys with one target.
struct KeyRange {
  int64_t low;
  int64_t high;
  size_t target;
  double weight;
};

// Splits a switch into comparisons and jump tables, and collects the paths to each target.
class SwitchBuilder {
 public:
  SwitchBuilder(Builder& b, Node* key, size_t targetCount) : paths(targetCount), b_(b), key_(key) {}

  std::vector<std::vector<Arrival>> paths;

  // The key is known to be in one of the ranges.
  void build(std::span<const KeyRange> ranges) {
    if (!b_.isReachable()) return;
    if (ranges.size() == 1) return paths[ranges[0].target].push_back({std::exchange(b_.block, nullptr)});
    double total = weightOf(ranges);
    auto inner = ranges.subspan(1, ranges.size() - 2);
    if (ranges.size() == 3 && ranges[0].target == ranges[2].target) return buildInner(ranges, inner, total);
    if (fitsTable(ranges)) return buildTable(ranges, total);
    if (fitsTable(inner) && ranges[0].target == ranges.back().target) return buildInner(ranges, inner, total);

    size_t split = 1;
    double below = ranges[0].weight;
    // By weight, but never so lopsided that the recursion gets deep.
    for (; split < ranges.size() - 1 - ranges.size() / 8; split++) {
      if (split > ranges.size() / 8 && below + ranges[split].weight / 2 > total / 2) break;
      below += ranges[split].weight;
    }
    Block* above = b_.continueIf({Cond::Lt, key_, constant(ranges[split].low)}, static_cast<float>(below / total));
    build(ranges.first(split));
    b_.block = above;
    build(ranges.subspan(split));
  }

 private:
  static double weightOf(std::span<const KeyRange> ranges) {
    double total = 0;
    for (const KeyRange& range : ranges) total += range.weight;
    return total;
  }

  static bool fitsTable(std::span<const KeyRange> ranges) {
    return ranges.size() >= kLeastRangesForTable &&
           ranges.back().high - ranges[0].low < kMostSlotsPerRange * static_cast<int64_t>(ranges.size());
  }

  Node* constant(int64_t value) { return b_.graph.constant(Type::I32, value); }

  // One comparison tells the inner ranges from the two outer ones, which share a target.
  void buildInner(std::span<const KeyRange> ranges, std::span<const KeyRange> inner, double total) {
    int64_t low = inner[0].low;
    int64_t width = inner.back().high - low;
    Condition isInside = width == 0 ? Condition{Cond::Eq, key_, constant(low)}
                                    : Condition{Cond::BelowEq, b_.binary(Op::Sub, key_, low), constant(width)};
    paths[ranges[0].target].push_back({b_.continueIf(isInside, static_cast<float>(weightOf(inner) / total))});
    build(inner);
  }

  void buildTable(std::span<const KeyRange> ranges, double total) {
    Node* node = b_.graph.newNode(Op::Switch, Type::Void, {b_.binary(Op::Sub, key_, ranges[0].low)});
    node->table = b_.graph.newArray<uint32_t>(ranges.back().high - ranges[0].low + 1);
    Block* from = b_.block;
    b_.terminate(node);
    std::map<size_t, uint32_t> successorOf;
    for (const KeyRange& range : ranges) {
      auto [entry, isNew] = successorOf.try_emplace(range.target, from->successors.size());
      if (isNew) {
        addEdge(from, b_.graph.newBlock(), 0);
        paths[range.target].push_back({from->successors.back()});
      }
      float& probability = from->probabilities[entry->second] += static_cast<float>(range.weight / total);
      from->successors[entry->second]->frequency = from->frequency * probability;
      std::ranges::fill(node->table.subspan(range.low - ranges[0].low, range.high - range.low + 1), entry->second);
    }
  }

  Builder& b_;
  Node* key_;
};

struct SwitchTarget {
  int bci;
  int counter;  // The first entry of the profile that leads here.
  uint64_t count = 0;
  int rangeCount = 0;
};

}  // namespace

void MethodParser::parseIf(const Instruction& instruction, Cond cond, Node* left, Node* right) {
  Condition isTaken{cond, left, right};
  BytecodeBlock& target = blocks_.target(*block_, instruction.branchTarget());
  BytecodeBlock& next = blocks_.target(*block_, instruction.nextBci());
  std::optional<bool> outcome = fold(graph_, isTaken);

  // Without a profile, a branch to an earlier bytecode is taken to repeat a loop, and one out of a header to end it.
  float probability = target.start <= bci_ ? 0.9F : block_->isLoopHeader ? 0.1F : 0.5F;
  if (!outcome && compilation_.tier().optimizes && profile_ != nullptr) {
    BranchProfile counts = profile_->branchAt(bci_);
    uint64_t total = uint64_t{counts.taken} + counts.notTaken;
    if (total >= kLeastCountToPrune && std::min(counts.taken, counts.notTaken) == 0 &&
        !hasFailed(TrapReason::Unreached)) {
      Condition holds = counts.taken != 0 ? isTaken : isTaken.negated();
      learnFrom(holds, speculate(holds, TrapReason::Unreached));
      return goTo(counts.taken != 0 ? target : next);
    }
    if (total > 0) probability = static_cast<float>(std::clamp((counts.taken + 0.5) / (total + 1.0), 1e-4, 1 - 1e-4));
  }

  auto [taken, notTaken] = b_.branch(isTaken, probability);
  auto follow = [&](Block* side, Condition holds, uint32_t BranchProfile::*counter, BytecodeBlock& successor) {
    if (side == nullptr) return;
    b_.block = side;
    if (compilation_.tier().gathersProfile) increment(profile_->branchAt(bci_).*counter);
    if (compilation_.tier().optimizes && profile_ != nullptr && successor.loopDepth < block_->loopDepth)
      noteLoopExit(successor, profile_->branchAt(bci_).*counter);
    if (!outcome) learnFrom(holds, nullptr);
    goTo(successor);
  };
  Slots before = slots_;
  follow(taken, isTaken, &BranchProfile::taken, target);
  slots_ = std::move(before);
  follow(notTaken, isTaken.negated(), &BranchProfile::notTaken, next);
}

// Refines the reference that a condition is about. Without a proof, the present position is the proof.
void MethodParser::learnFrom(Condition holds, Node* proof) {
  if (holds.cond != Cond::Ne || !holds.right->isConst(0)) return;
  Node* object = holds.left;
  RefType type{nullptr, false, true};
  if (object->op == Op::InstanceOf) {
    type = {object->refType.klass, false, !object->get<payload::NullPasses>()};
    object = object->input(0);
  }
  if (object->type != Type::Ref || std::ranges::find(slots_.values, object) == slots_.values.end()) return;
  improve(object, proof != nullptr ? b_.refine(object, proof, type) : b_.pin(object, type));
}

void MethodParser::parseSwitch(const Instruction& instruction) {
  Node* key = popValue();
  const uint32_t* counts = compilation_.tier().optimizes && profile_ != nullptr ? profile_->switchAt(bci_) : nullptr;
  std::vector<SwitchTarget> targets;
  std::map<int, size_t> indexOfBci;
  uint64_t total = 0;
  auto addTarget = [&](int bci, int counter) {
    auto [entry, isNew] = indexOfBci.try_emplace(bci, targets.size());
    if (isNew) targets.push_back({bci, counter});
    uint32_t count = counts != nullptr ? counts[counter] : 0;
    targets[entry->second].count += count;
    total += count;
    return entry->second;
  };
  std::vector<KeyRange> ranges;
  auto addRange = [&](int64_t low, int64_t high, size_t target) {
    if (low > high) return;
    if (!ranges.empty() && ranges.back().target == target) {
      ranges.back().high = high;
    } else {
      ranges.push_back({low, high, target, 0});
      targets[target].rangeCount++;
    }
  };
  size_t defaultTarget = addTarget(instruction.defaultTarget(), 0);
  int64_t nextKey = INT32_MIN;
  for (int i = 0; i < instruction.caseCount(); i++) {
    int64_t caseKey = instruction.caseKey(i);
    addRange(nextKey, caseKey - 1, defaultTarget);
    addRange(caseKey, caseKey, addTarget(instruction.caseTarget(i), i + 1));
    nextKey = caseKey + 1;
  }
  addRange(nextKey, INT32_MAX, defaultTarget);
  for (KeyRange& range : ranges) range.weight = (targets[range.target].count + 0.1) / targets[range.target].rangeCount;

  SwitchBuilder builder(b_, key, targets.size());
  if (key->isConst()) {
    builder.build({&*std::ranges::lower_bound(ranges, key->asInteger(), {}, &KeyRange::high), 1});
  } else {
    builder.build(ranges);
  }
  bool prunes = !key->isConst() && total >= kLeastCountToPrune && !hasFailed(TrapReason::Unreached);
  for (size_t i = 0; i < targets.size(); i++) {
    b_.merge(std::move(builder.paths[i]));
    if (!b_.isReachable()) continue;
    if (compilation_.tier().gathersProfile) increment(profile_->switchAt(bci_)[targets[i].counter]);
    if (prunes && targets[i].count == 0) trap(TrapReason::Unreached);
    goTo(blocks_.target(*block_, targets[i].bci));
  }
}

// A ret to any other place than the block map expects is the interpreter's.
void MethodParser::parseRet(const Instruction& instruction) {
  BytecodeBlock* after = blocks_.afterSubroutine(*block_);
  Node* address = slots_.values[instruction.localIndex()];
  if (after == nullptr || address == nullptr || address->type != Type::I32) return trap(TrapReason::Unsupported);
  speculate({Cond::Eq, address, graph_.i32(after->start)}, TrapReason::Unsupported);
  goTo(*after);
}

}  // namespace moka::jit
