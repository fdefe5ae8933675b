// The pass `unswitch`: moves a branch that goes the same way in every turn out of a small, hot loop, by making one
// version of the loop for each side.
//
//   loop { if (b is a HeapBuffer) A else B }   =>   if (b is a HeapBuffer) loop { A } else loop { B }
//
// The checks in each side then run in every turn, so `hoist` and `predicate` can move them out, and LLVM can vectorise.
#include <algorithm>

#include "jit/ir/cfg.h"
#include "jit/ir/value_facts.h"
#include "jit/opt/counted_loop.h"
#include "jit/opt/passes.h"
#include "jit/opt/region_copy.h"

namespace moka::jit {
namespace {

constexpr size_t kMaxLoopNodes = 250;
constexpr size_t kMaxAddedNodes = 600;  // In one graph.
constexpr double kLeastTurns = 8;
constexpr double kLeastFrequency = 2;  // Of the header, for each entry to the method.
// A branch that fewer turns reach is not worth a version.
constexpr double kLeastShareOfTurns = 0.4;

// The loop's size. Empty if it calls or allocates, beside which a branch costs nothing.
std::optional<size_t> sizeIfTight(const Loop& loop) {
  size_t size = 0;
  for (const Block* block : loop.blocks) {
    auto isCostly = [](const Node* node) {
      return node->has(kSafepoint) && node->op != Op::Poll && node->op != Op::Countdown;
    };
    if (std::ranges::any_of(block->nodes, isCostly)) return std::nullopt;
    size += block->nodes.size();
  }
  return size;
}

Block* findInvariantBranch(const LoopForest& forest, const Loop& loop) {
  auto isInvariant = [&](Node* input) { return forest.isInvariant(loop, input); };
  auto found = std::ranges::find_if(loop.blocks, [&](Block* block) {
    Node* branch = block->terminator();
    return branch->op == Op::Branch && std::ranges::all_of(branch->inputs, isInvariant) &&
           block->frequency >= loop.header->frequency * kLeastShareOfTurns;
  });
  return found != loop.blocks.end() ? *found : nullptr;
}

// The object about which the condition says something, and the type that it then has. Null if there is none.
std::pair<Node*, RefType> learnFrom(Condition holds) {
  Node* left = unrefined(holds.left);
  if (isClassOf(left) && holds.right->isAddress() && holds.cond == Cond::Eq)
    return {left->input(0), {classIn(holds.right), true, true}};
  if (holds.cond != Cond::Ne || !holds.right->isConst(0)) return {};
  if (left->op == Op::InstanceOf && !left->get<payload::NullPasses>())
    return {left->input(0), {left->refType.klass, false, true}};
  return left->type == Type::Ref ? std::pair(holds.left, RefType{nullptr, false, true}) : std::pair<Node*, RefType>();
}

// Finishes one version: decides its branch, and gives its preheader a LoopEntry. What the branch proved about an object
// is now proved before the loop, which lets loads from that object move there.
void specialize(Graph& graph, std::span<Block* const> blocks, Block* preheader, const Node& entry, Block* test,
                size_t side) {
  Condition holds = Condition::of(test->terminator());
  keepOnlySuccessor(test, side);
  if (auto [object, type] = learnFrom(side == 0 ? holds : holds.negated()); object != nullptr) {
    Node* known = BuilderAtEnd(graph, preheader).pin(object, type);
    for (Block* block : blocks) {
      for (Node* node : block->nodes) {
        if (node->op != Op::Refine || unrefined(node) != unrefined(object)) continue;
        if (node->refType == node->input(0)->refType) continue;  // It stands for some other check.
        bool isImplied =
            node->refType.klass == nullptr || isInstance(graph.classes, known->refType, node->refType.klass) == true;
        if (isImplied &&
            (!node->refType.exact || (known->refType.exact && known->refType.klass == node->refType.klass)))
          node->replacement = known;
      }
    }
  }
  insertBeforeTerminator(preheader, graph.copyNode(entry));
}

void unswitch(Graph& graph, const Loop& loop, Node* entry, Block* test) {
  Block* before = loop.preheader;
  Block* ifTrue = splitEdge(graph, before, 0);
  Block* ifFalse = graph.newBlock();
  size_t entryIndex = loop.header->indexOfPredecessor(ifTrue);
  for (Node* phi : loop.header->phis) phi->inputs.push_back(phi->input(entryIndex));
  Builder(graph, ifFalse).jump(loop.header);
  addEdge(before, ifFalse, test->probabilities[1]);
  before->probabilities[0] = test->probabilities[0];
  before->nodes.pop_back();
  append(before, graph.copyNode(*test->terminator()));
  std::erase(before->nodes, entry);

  RegionCopy copy(graph, loop.blocks, {&ifFalse, 1});
  std::vector<Block*> copies;
  for (Block* block : loop.blocks) copies.push_back(copy.copyOf(block));
  specialize(graph, copies, ifFalse, *entry, copy.copyOf(test), 1);
  specialize(graph, loop.blocks, ifTrue, *entry, test, 0);
  orderBlocks(graph);
  graph.applyReplacements();
}

// Unswitches one loop that fits in the budget of nodes. Returns whether there was one.
bool unswitchOne(Graph& graph, size_t& budget) {
  LoopForest forest(graph);
  if (forest.loops().empty()) return false;
  estimateFrequencies(graph, forest);
  for (const Loop& loop : forest.loops()) {
    Node* entry = loop.isInnermost ? loopEntryOf(loop) : nullptr;
    if (entry == nullptr || loop.header->frequency < std::max(kLeastFrequency, loop.preheader->frequency * kLeastTurns))
      continue;
    size_t size = sizeIfTight(loop).value_or(SIZE_MAX);
    Block* test = size <= std::min(budget, kMaxLoopNodes) ? findInvariantBranch(forest, loop) : nullptr;
    if (test == nullptr) continue;
    budget -= size;
    unswitch(graph, loop, entry, test);
    return true;
  }
  return false;
}

}  // namespace

// The clean-up decides further branches on the same condition, and may show that others are invariant.
void unswitchLoops(Graph& graph) {
  for (size_t budget = kMaxAddedNodes; unswitchOne(graph, budget);) {
    for (auto cleanUp : {numberValues, simplify, hoistInvariants}) cleanUp(graph);
  }
}

}  // namespace moka::jit
