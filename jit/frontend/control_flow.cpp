#include "jit/frontend/control_flow.h"

#include <algorithm>
#include <cmath>

#include "jit/frontend/vector_lanes.h"
#include "jit/ir/limits.h"
#include "jit/opt/vm_layout.h"
#include "runtime/base/flags.h"
#include "runtime/bytecode/slot_liveness.h"

namespace moka::jit {
namespace {

// How many turns a loop is assumed to make while parsing. This only steers inlining; proper frequencies are computed
// once the graph is complete.
constexpr double kAssumedTurns = 8;

// A variable that enters a loop as a vector of the Vector API is assumed to keep its class, without which no operation
// on it could be expanded. Each way into the header brings a fresh copy, so that escape analysis always removes them
// all. Returns the type for the variable's phi.
RefType carryVectorIn(ParseContext& context, AbstractFrame& frame, Node*& value, Trap blame) {
  bool isExact = value != nullptr && value->refType.exact && value->refType.nonNull;
  std::optional<VectorShape> shape = isExact ? VectorShape::of(value->refType.klass) : std::nullopt;
  VmOracle& oracle = context.compilation.oracle;
  if (!shape || oracle.hasFailed(blame)) return {};
  context.hasAllocations = true;
  value = shape->newObject(context.builder, oracle, shape->lanesOf(context.builder, oracle, value),
                           frame.stateAt(blame.bci));
  return shape->type();
}

void carryVectorsBack(ParseContext& context, AbstractFrame& frame, const Slots& atHeader, const Block& header,
                      Trap blame) {
  Builder& b = context.builder;
  for (size_t i = 0; b.graph.hasVectorLanes && i < atHeader.values.size(); i++) {
    Node* phi = atHeader.values[i];
    Node*& value = frame.slots.values[i];
    if (phi == nullptr || phi->op != Op::Phi || phi->block != &header || !phi->refType.exact) continue;
    FrameState* state = frame.stateAt(blame.bci);
    Node* object = b.refine(value, b.guard({Cond::Ne, value, b.graph.null()}, blame, state), {nullptr, false, true});
    Condition keepsClass{Cond::Eq, loadClassOf(b, object), b.graph.address(phi->refType.klass)};
    object = b.refine(object, b.guard(keepsClass, blame, state), phi->refType);
    if (!b.isReachable()) return;
    VectorShape shape = VectorShape::of(phi->refType.klass).value();
    value = shape.newObject(b, context.compilation.oracle, shape.lanesOf(b, context.compilation.oracle, object), state);
  }
}

}  // namespace

ControlFlow::ControlFlow(ParseContext& context, Method& method, AbstractFrame& frame, int entryBci)
    : blocks(method, entryBci),
      context_(context),
      graph_(context.builder.graph),
      b_(context.builder),
      method_(method),
      frame_(frame),
      entries_(blocks.size()),
      entryFrequency_(b_.block->frequency) {}

bool ControlFlow::enterNextBlock() {
  while (nextBlock_ < blocks.size() && entries_[nextBlock_].edges.empty()) nextBlock_++;
  if (nextBlock_ == blocks.size()) return false;
  block_ = &blocks.at(nextBlock_++);
  BlockEntry& entry = entries_[block_->order];
  std::vector<Edge> edges = std::exchange(entry.edges, {});
  mergeEdges(edges);
  if (block_->isLoopHeader) openLoop(*block_, entry);
  return true;
}

void ControlFlow::goTo(BytecodeBlock& target) {
  if (!b_.isReachable()) return;
  BlockEntry& entry = entries_[target.order];
  const Slots* others = entry.header != nullptr ? &entry.headerSlots
                        : entry.edges.empty()   ? nullptr
                                                : &entry.edges[0].slots;
  if (others != nullptr && others->locks.size() != frame_.slots.locks.size()) {
    return b_.trap({&method_, frame_.bci(), TrapReason::Unsupported}, frame_.stateAt(target.start));
  }
  if (wantsCheckpoint()) addCheckpoint(frame_.stateAt(target.start));
  if (entry.header != nullptr) {
    carryVectorsBack(context_, frame_, entry.headerSlots, *entry.header, {&method_, target.start, TrapReason::Carried});
    return b_.isReachable() ? closeLoop(entry) : void();
  }
  limits::spendSlots(frame_.slots.values.size());
  Edge& edge = entry.edges.emplace_back(Edge{std::exchange(b_.block, nullptr), frame_.slots});
  for (int local = 0; local < method_.maxLocals; local++) {
    if (!frame_.isLive(target.start, local)) edge.slots.values[local] = nullptr;
  }
  nextBlock_ = std::min<size_t>(nextBlock_, target.order);
}

void ControlFlow::mergeEdges(std::vector<Edge>& edges) {
  std::vector<Arrival> arrivals;
  for (const Edge& edge : edges) arrivals.push_back({edge.block});
  b_.merge(std::move(arrivals));
  frame_.slots = std::move(edges[0].slots);
  if (edges.size() == 1) return;
  std::vector<Node*> values(edges.size());
  auto mergeSlot = [&](std::vector<Node*> Slots::*list, size_t index) {
    Node*& merged = (frame_.slots.*list)[index];
    values[0] = merged;
    for (size_t i = 1; i < edges.size() && merged != nullptr; i++) {
      values[i] = (edges[i].slots.*list)[index];
      if (values[i] == nullptr || values[i]->type != merged->type) merged = nullptr;
    }
    if (merged != nullptr) merged = b_.phi(b_.block, values);
  };
  for (int i = 0; i < method_.maxLocals + frame_.slots.depth; i++) mergeSlot(&Slots::values, i);
  for (size_t i = 0; i < frame_.slots.locks.size(); i++) mergeSlot(&Slots::locks, i);
}

// Starts a loop: adds the LoopEntry, a header with a phi for each slot that may change, the poll and the counter.
void ControlFlow::openLoop(BytecodeBlock& block, BlockEntry& entry) {
  frame_.moveTo(block.start);
  std::vector<RefType> types(frame_.slots.values.size());
  if (graph_.tier().optimizes && !method_.liveness().hasSubroutines()) {
    for (int i = 0; i < method_.maxLocals; i++) {
      if (block.changesLocal[i])
        types[i] =
            carryVectorIn(context_, frame_, frame_.slots.values[i], {&method_, block.start, TrapReason::Carried});
    }
    frame_.moveTo(block.start);
  }
  Node* loopEntry = b_.add(Op::LoopEntry, Type::Void);
  loopEntry->state = frame_.stateBefore();
  loopEntry->trap = {&method_, block.start, TrapReason::Invariant};

  Block* header = entry.header = graph_.newBlock();
  header->frequency = b_.block->frequency * kAssumedTurns;
  b_.jump(header);
  b_.block = header;
  auto makePhi = [&](Node*& value) {
    if (value == nullptr) return;
    value = header->phis.emplace_back(graph_.newNode(Op::Phi, value->type, {value}));
    value->block = header;
  };
  for (int i = 0; i < method_.maxLocals + frame_.slots.depth; i++) {
    if (i >= method_.maxLocals || block.changesLocal[i]) makePhi(frame_.slots.values[i]);
    if (types[i].exact) frame_.slots.values[i]->refType = types[i];
  }
  for (Node*& object : frame_.slots.locks) makePhi(object);
  entry.headerSlots = frame_.slots;
  entry.loopCount = ++context_.loopCount;

  frame_.moveTo(block.start);
  b_.add(Op::Poll, Type::Void)->state = frame_.stateBefore();
  bool canBeEntered = !frame_.isInlined() && frame_.slots.depth == 0 && !method_.liveness().hasSubroutines();
  int lockCount = static_cast<int>(frame_.slots.locks.size());
  context_.countDown(
      context_.compilation.feedback.loopCounter(canBeEntered ? block.start : Feedback::kInlinedLoop, lockCount),
      frame_.stateBefore());
}

// Adds a back edge, and gives the header's phis their inputs from it.
void ControlFlow::closeLoop(BlockEntry& entry) {
  auto addInput = [&](Node* phi, Node* value) {
    if (phi == nullptr || phi->op != Op::Phi || phi->block != entry.header) return;
    // A value that is missing or of another type occurs only in a dead slot, in code with subroutines. Any constant
    // will do for it.
    phi->inputs.push_back(value != nullptr && value->type == phi->type ? value : graph_.constant(phi->type, 0));
  };
  const Slots& atHeader = entry.headerSlots;
  for (int i = 0; i < method_.maxLocals + atHeader.depth; i++) addInput(atHeader.values[i], frame_.slots.values[i]);
  for (size_t i = 0; i < atHeader.locks.size(); i++) addInput(atHeader.locks[i], frame_.slots.locks[i]);
  b_.jump(entry.header);
  // Samples would nearly all fall in an inner loop. If that is inlined, only the outer one can move to better code.
  if (frame_.isInlined() || entry.loopCount == context_.loopCount) return;
  auto countdown = std::ranges::find(entry.header->nodes, Op::Countdown, &Node::op);
  if (countdown != entry.header->nodes.end())
    (*countdown)->set<payload::Callee>(context_.compilation.feedback.counterStub(true));
}

bool ControlFlow::wantsCheckpoint() const {
  bool analyzesEscapes = context_.compilation.tier().optimizes && flags::DoEscapeAnalysis;
  if (!analyzesEscapes || !context_.hasAllocations || !b_.isReachable()) return false;
  const Block& block = *b_.block;
  bool isSide = block.predecessors.size() == 1 && block.predecessors[0]->successors.size() > 1;
  return isSide && std::ranges::find(block.nodes, Op::Checkpoint, &Node::op) == block.nodes.end();
}

void ControlFlow::addCheckpoint(FrameState* state) { b_.add(Op::Checkpoint, Type::Void)->state = state; }

// The header's frequency assumes kAssumedTurns, while the exit's probability is measured. After a long loop their
// product is far too low, and calls there would not be inlined.
void ControlFlow::noteLoopExit(const BytecodeBlock& target, double exitsPerCall) {
  double frequency = entryFrequency_ * std::min(exitsPerCall, std::pow(kAssumedTurns, target.loopDepth));
  b_.block->frequency = std::max(b_.block->frequency, frequency);
}

}  // namespace moka::jit
