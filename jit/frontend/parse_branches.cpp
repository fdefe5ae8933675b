#include "jit/frontend/parse_branches.h"

#include <algorithm>
#include <map>

#include "jit/frontend/switch_builder.h"

namespace moka::jit {
namespace {

// A side that was never taken is left out only if the branch has run at least this often.
constexpr uint64_t kLeastCountToPrune = 40;
constexpr double kLeastProbability = 1e-4;

struct SwitchTarget {
  int bci;
  int counter;  // The first entry of the profile that leads here.
  uint64_t count = 0;
  int rangeCount = 0;
};

// Refines the type of a reference after a null test or a type test that is known to hold. `proof` is the guard that
// made the test, or nullptr on a side of a branch.
void learnFrom(MethodParser& parser, Condition holds, Node* proof) {
  if (holds.cond != Cond::Ne || !holds.right->isConst(0)) return;
  Node* object = holds.left;
  RefType type{nullptr, false, true};
  if (object->op == Op::InstanceOf) {
    type = {object->refType.klass, false, !object->get<payload::NullPasses>()};
    object = object->input(0);
  }
  if (object->type != Type::Ref ||
      std::ranges::find(parser.frame.slots.values, object) == parser.frame.slots.values.end())
    return;
  parser.frame.replaceByRefined(object,
                                proof != nullptr ? parser.b.refine(object, proof, type) : parser.b.pin(object, type));
}

}  // namespace

void parseIf(MethodParser& parser, const Instruction& instruction, Cond cond, Node* left, Node* right) {
  Condition isTaken{cond, left, right};
  BytecodeBlock& target = parser.flow.targetAt(instruction.branchTarget());
  BytecodeBlock& next = parser.flow.targetAt(instruction.nextBci());
  std::optional<bool> outcome = fold(parser.graph, isTaken);

  // Without a profile, guess that a backward branch repeats a loop and is likely, and that a branch from a header
  // leaves the loop and is not.
  float probability = target.start <= parser.frame.bci() ? 0.9F : parser.flow.block().isLoopHeader ? 0.1F : 0.5F;
  if (left == parser.countedValue.value && right->isConst(0)) {
    double ofTrue = std::clamp(parser.countedValue.probability, kLeastProbability, 1 - kLeastProbability);
    probability = static_cast<float>(cond == Cond::Ne ? ofTrue : 1 - ofTrue);
  } else if (!outcome && parser.guidingProfile() != nullptr) {
    BranchProfile counts = parser.profile->branchAt(parser.frame.bci());
    uint64_t total = uint64_t{counts.taken} + counts.notTaken;
    if (total >= kLeastCountToPrune && std::min(counts.taken, counts.notTaken) == 0 &&
        !parser.hasFailed(TrapReason::Unreached)) {
      Condition holds = counts.taken != 0 ? isTaken : isTaken.negated();
      learnFrom(parser, holds, parser.speculate(holds, TrapReason::Unreached));
      return parser.flow.goTo(counts.taken != 0 ? target : next);
    }
    if (total > 0)
      probability = static_cast<float>(
          std::clamp((counts.taken + 0.5) / (total + 1.0), kLeastProbability, 1 - kLeastProbability));
  }

  auto [taken, notTaken] = parser.b.branch(isTaken, probability);
  auto follow = [&](Block* side, Condition holds, uint32_t BranchProfile::*counter, BytecodeBlock& successor) {
    if (side == nullptr) return;
    parser.b.block = side;
    if (parser.compilation.tier().gathersProfile)
      parser.increment(parser.profile->branchAt(parser.frame.bci()).*counter);
    if (parser.guidingProfile() != nullptr && successor.loopDepth < parser.flow.block().loopDepth)
      parser.flow.noteLoopExit(successor, parser.profile->branchAt(parser.frame.bci()).*counter /
                                              std::max<double>(parser.profile->invocations, 1));
    if (!outcome) learnFrom(parser, holds, nullptr);
    parser.flow.goTo(successor);
  };
  Slots before = parser.frame.slots;
  follow(taken, isTaken, &BranchProfile::taken, target);
  parser.frame.slots = std::move(before);
  follow(notTaken, isTaken.negated(), &BranchProfile::notTaken, next);
}

void parseSwitch(MethodParser& parser, const Instruction& instruction) {
  Node* key = parser.frame.pop();
  const uint32_t* counts = parser.guidingProfile() != nullptr ? parser.profile->switchAt(parser.frame.bci()) : nullptr;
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

  SwitchBuilder builder(parser.b, key, targets.size());
  if (key->isConst()) {
    builder.build({&*std::ranges::lower_bound(ranges, key->asInteger(), {}, &KeyRange::high), 1});
  } else {
    builder.build(ranges);
  }
  bool prunes = !key->isConst() && total >= kLeastCountToPrune && !parser.hasFailed(TrapReason::Unreached);
  for (size_t i = 0; i < targets.size(); i++) {
    parser.b.merge(std::move(builder.paths[i]));
    if (!parser.b.isReachable()) continue;
    if (parser.compilation.tier().gathersProfile)
      parser.increment(parser.profile->switchAt(parser.frame.bci())[targets[i].counter]);
    if (prunes && targets[i].count == 0) parser.trap(TrapReason::Unreached);
    parser.flow.goTo(parser.flow.targetAt(targets[i].bci));
  }
}

void parseRet(MethodParser& parser, const Instruction& instruction) {
  BytecodeBlock* after = parser.flow.blocks.afterSubroutine(parser.flow.block(), instruction);
  Node* address = parser.frame.local(instruction.localIndex());
  if (after == nullptr || address == nullptr || address->type != Type::I32) return parser.trap(TrapReason::Unsupported);
  parser.speculate({Cond::Eq, address, parser.graph.i32(after->start)}, TrapReason::Unsupported);
  parser.flow.goTo(*after);
}

}  // namespace moka::jit
