#include "jit/frontend/method_parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "jit/ir/cfg.h"
#include "jit/ir/limits.h"
#include "jit/ir/trace.h"
#include "jit/opt/vm_layout.h"
#include "runtime/base/flags.h"
#include "runtime/classfile/descriptor.h"
#include "runtime/classfile/slot_liveness.h"
#include "runtime/code/calling_convention.h"
#include "runtime/thread/thread.h"

namespace moka::jit {
namespace {

// Only steers inlining. Frequencies are worked out properly once the graph is whole.
constexpr double kAssumedTurns = 8;

bool isWideValue(const Node* value) { return value->type == Type::I64 || value->type == Type::F64; }

Method& prepared(Method& method) {
  prepareMethod(method);
  return method;
}

}  // namespace

void parse(Compilation& compilation) {
  QuietScope quiet(compilation.self);
  Graph& graph = compilation.graph;
  graph.method = &compilation.method;
  graph.level = compilation.level;
  graph.returnType = typeOf(compilation.method.returnType);
  if (graph.trace != nullptr) graph.trace->moveTo(0, graph.method, std::max(compilation.osrBci, 0));
  ParseContext context{compilation, Builder(graph, graph.newBlock()), {}};
  MethodParser(context, compilation.method, nullptr, std::max(compilation.osrBci, 0)).parseRoot();
}

MethodParser::MethodParser(ParseContext& context, Method& method, MethodParser* caller, int entryBci)
    : context_(context),
      compilation_(context.compilation),
      graph_(compilation_.graph),
      oracle_(compilation_.oracle),
      b_(context.builder),
      method_(prepared(method)),
      caller_(caller),
      depth_(caller != nullptr ? caller->depth_ + 1 : 0),
      chargedDepth_(caller != nullptr ? caller->chargedDepth_ + !method.has(Trait::ForceInline) : 0),
      liveness_(method.liveness()),
      profile_(compilation_.tier().gathersProfile ? &MethodProfile::of(method) : method.profile.get()),
      blocks_(method, entryBci),
      entries_(blocks_.size()) {
  slots_.values.resize(method.maxLocals + method.maxStack + 1);
}

void MethodParser::parseRoot() {
  if (!blocks_.isComplete()) {
    compilation_.failure = fmt::format("it has more than {} blocks, with its subroutines copied", BlockMap::kMaxBlocks);
    return;
  }
  if (compilation_.osrBci != Compilation::kNotOsr) {
    enterOsr();
  } else {
    Arguments arguments;
    auto addParameter = [&](Type type, RefType refType) {
      Node* parameter = arguments.emplace_back(b_.add(Op::Parameter, type));
      parameter->set<payload::Index>(static_cast<int32_t>(graph_.parameterTypes.size()));
      parameter->refType = refType;
      graph_.parameterTypes.push_back(type);
    };
    if (!method_.isStatic()) {
      RefType receiver = oracle_.declaredType(method_.holder);
      addParameter(Type::Ref, {receiver.klass, receiver.exact, true});
    }
    for (std::string_view parameter : MethodDescriptor(method_.descriptor)) {
      addParameter(typeOf(basicTypeOf(parameter[0])), oracle_.declaredType(method_.holder, parameter));
    }
    setArguments(arguments);
  }
  parseBody();
  throwToCaller();
}

// Also does all that comes before the first bytecode.
void MethodParser::setArguments(const Arguments& arguments) {
  int index = 0;
  for (Node* argument : arguments) {
    slots_.values[index] = argument;
    index += isWideValue(argument) ? 2 : 1;
  }
  if (showsContextToVm(method_)) {
    b_.store(vmStateAt(MemoryType::RawRef, offsetof(Thread, scratch)), graph_.thread(), nullptr, arguments[1]);
  }
  if (!method_.isStatic()) receiver_ = arguments[0];
  if (caller_ == nullptr) {
    FrameState* state = makeState(FrameState::kMethodEntry, 0, false);
    b_.add(Op::EntryCheck, Type::Void)->state = state;
    countDown(compilation_.feedback.entryCounter(), state);
  }
  if (compilation_.tier().gathersProfile) increment(profile_->invocations);
  if (method_.isSynchronized()) {
    lock(method_.isStatic() ? oracle_.constantIn(graph_, method_.holder->mirrorSlot) : arguments[0], 0);
  }
}

void MethodParser::enterOsr() {
  graph_.parameterTypes = {Type::I64};
  Node* values = b_.add(Op::Parameter, Type::I64);
  auto loadSlot = [&](int index, BasicType type) {
    MemoryType memoryType = type == BasicType::Reference ? MemoryType::RawRef : memoryTypeOf(type);
    return b_.load(vmStateAt(memoryType, index * sizeof(Slot)), values);
  };
  SlotState live = liveness_.at(compilation_.osrBci);
  for (int local = 0; local < method_.maxLocals; local++) {
    if (!live.isLive(local)) continue;
    BasicType type = live.isReference(local) ? BasicType::Reference : blocks_.typeOfFirstRead(local);
    // Live only along an edge that compiled code leaves to the interpreter.
    slots_.values[local] = loadSlot(local, type == BasicType::Void ? BasicType::Int : type);
    if (isWide(type)) local++;
  }
  for (int i = 0; i < compilation_.osrLockCount; i++) {
    slots_.locks.push_back(loadSlot(method_.maxLocals + i, BasicType::Reference));
    slots_.locks.back()->refType.nonNull = true;
  }
}

// A block is normally parsed once, after all its forward edges have arrived. In an irreducible loop an edge may come
// late; the block is then parsed again, up to the next loop header.
void MethodParser::parseBody() {
  goTo(blocks_.at(0));
  while (nextBlock_ < blocks_.size()) {
    size_t order = nextBlock_++;
    if (!entries_[order].edges.empty()) parseBlock(blocks_.at(order));
  }
}

void MethodParser::parseBlock(BytecodeBlock& block) {
  limits::checkTime();
  block_ = &block;
  BlockEntry& entry = entries_[block.order];
  std::vector<Edge> edges = std::move(entry.edges);
  entry.edges.clear();
  mergeEdges(edges);
  if (block.isLoopHeader) openLoop(block, entry);
  for (int bci = block.start; bci < block.end && b_.isReachable();) {
    Instruction instruction(method_.code(), bci);
    moveTo(bci);
    parseInstruction(instruction);
    bci = instruction.nextBci();
  }
  if (b_.isReachable()) goTo(blocks_.target(block, block.end));
}

void MethodParser::moveTo(int bci) {
  bci_ = bci;
  depthBefore_ = slots_.depth;
  stateBefore_ = nullptr;
  if (graph_.trace != nullptr) graph_.trace->moveTo(depth_, &method_, bci);
}

void MethodParser::goTo(BytecodeBlock& target) {
  if (!b_.isReachable()) return;
  BlockEntry& entry = entries_[target.order];
  const Slots* others = entry.header != nullptr ? &entry.headerSlots
                        : entry.edges.empty()   ? nullptr
                                                : &entry.edges[0].slots;
  if (others != nullptr && others->locks.size() != slots_.locks.size()) {
    return b_.trap(blame(TrapReason::Unsupported), makeState(target.start, slots_.depth, false));
  }
  addCheckpoint(target.start, slots_.depth);
  if (entry.header != nullptr) return closeLoop(entry);
  limits::spendSlots(slots_.values.size());
  Edge& edge = entry.edges.emplace_back(Edge{std::exchange(b_.block, nullptr), slots_});
  for (int local = 0; local < method_.maxLocals; local++) {
    if (!isLive(target.start, local)) edge.slots.values[local] = nullptr;
  }
  nextBlock_ = std::min<size_t>(nextBlock_, target.order);
}

void MethodParser::mergeEdges(std::vector<Edge>& edges) {
  std::vector<Arrival> arrivals;
  for (const Edge& edge : edges) arrivals.push_back({edge.block});
  b_.merge(std::move(arrivals));
  slots_ = std::move(edges[0].slots);
  if (edges.size() == 1) return;
  std::vector<Node*> values(edges.size());
  auto mergeSlot = [&](std::vector<Node*> Slots::*list, size_t index) {
    Node*& merged = (slots_.*list)[index];
    values[0] = merged;
    for (size_t i = 1; i < edges.size() && merged != nullptr; i++) {
      values[i] = (edges[i].slots.*list)[index];
      if (values[i] == nullptr || values[i]->type != merged->type) merged = nullptr;
    }
    if (merged != nullptr) merged = b_.phi(b_.block, values);
  };
  for (int i = 0; i < method_.maxLocals + slots_.depth; i++) mergeSlot(&Slots::values, i);
  for (size_t i = 0; i < slots_.locks.size(); i++) mergeSlot(&Slots::locks, i);
}

void MethodParser::openLoop(BytecodeBlock& block, BlockEntry& entry) {
  moveTo(block.start);
  Node* loopEntry = b_.add(Op::LoopEntry, Type::Void);
  loopEntry->state = stateBefore();
  loopEntry->trap = blame(TrapReason::Invariant);

  Block* header = entry.header = graph_.newBlock();
  header->frequency = b_.block->frequency * kAssumedTurns;
  b_.jump(header);
  b_.block = header;
  auto makePhi = [&](Node*& value) {
    if (value == nullptr) return;
    value = header->phis.emplace_back(graph_.newNode(Op::Phi, value->type, {value}));
    value->block = header;
  };
  for (int i = 0; i < method_.maxLocals + slots_.depth; i++) {
    if (i >= method_.maxLocals || block.changesLocal[i]) makePhi(slots_.values[i]);
  }
  for (Node*& object : slots_.locks) makePhi(object);
  entry.headerSlots = slots_;

  moveTo(block.start);
  b_.add(Op::Poll, Type::Void)->state = stateBefore();
  bool canBeEntered = caller_ == nullptr && slots_.depth == 0 && !liveness_.hasSubroutines();
  int lockCount = static_cast<int>(slots_.locks.size());
  countDown(compilation_.feedback.loopCounter(canBeEntered ? bci_ : Feedback::kInlinedLoop, lockCount), stateBefore());
}

void MethodParser::closeLoop(BlockEntry& entry) {
  auto addInput = [&](Node* phi, Node* value) {
    if (phi == nullptr || phi->op != Op::Phi || phi->block != entry.header) return;
    // Only a slot that is dead can disagree, in code with subroutines.
    phi->inputs.push_back(value != nullptr && value->type == phi->type ? value : graph_.constant(phi->type, 0));
  };
  const Slots& atHeader = entry.headerSlots;
  for (int i = 0; i < method_.maxLocals + atHeader.depth; i++) addInput(atHeader.values[i], slots_.values[i]);
  for (size_t i = 0; i < atHeader.locks.size(); i++) addInput(atHeader.locks[i], slots_.locks[i]);
  b_.jump(entry.header);
}

// The turns are a guess but the odds of leaving are real, so what follows a long loop would otherwise seem rare.
void MethodParser::noteLoopExit(const BytecodeBlock& target, uint32_t count) {
  double exitsPerCall = count / std::max<double>(profile_->invocations, 1);
  double frequency = entryFrequency_ * std::min(exitsPerCall, std::pow(kAssumedTurns, target.loopDepth));
  b_.block->frequency = std::max(b_.block->frequency, frequency);
}

void MethodParser::countDown(int32_t* counter, FrameState* state) {
  if (counter == nullptr) return;
  Node* countdown = b_.add(Op::Countdown, Type::Void, {graph_.address(counter)});
  countdown->set<payload::Callee>(compilation_.feedback.counterStub());
  countdown->state = state;
}

void MethodParser::increment(uint32_t& counter) { b_.add(Op::Increment, Type::Void, {graph_.address(&counter)}); }

// With subroutines, every local that holds a value counts as live.
bool MethodParser::isLive(int bci, int local) const {
  if (bci == FrameState::kMethodEntry) return (local == 0 && method_.isSynchronized()) || isLive(0, local);
  return liveness_.hasSubroutines() || liveness_.at(bci).isLive(local);
}

FrameState* MethodParser::makeState(int bci, int depth, bool afterCall) {
  auto liveLocal = [&](int local) { return slots_.values[local] != nullptr && isLive(bci, local); };
  int localCount = method_.maxLocals;
  while (localCount > 0 && !liveLocal(localCount - 1)) localCount--;

  limits::spendSlots(method_.maxLocals + depth + slots_.locks.size());
  FrameState* state = graph_.newState(localCount + depth + slots_.locks.size());
  state->method = &method_;
  state->bci = bci;
  state->afterCall = afterCall;
  state->localCount = localCount;
  state->stackCount = depth;
  state->caller = callerState_;
  auto next = state->values.begin();
  auto add = [&](Node* value) { *next++ = value != nullptr ? unrefined(value) : nullptr; };
  for (int i = 0; i < localCount; i++) add(liveLocal(i) ? slots_.values[i] : nullptr);
  for (int i = 0; i < depth; i++) add(slots_.values[method_.maxLocals + i]);
  for (Node* object : slots_.locks) add(object);
  return state;
}

FrameState* MethodParser::stateBefore() {
  if (stateBefore_ == nullptr) stateBefore_ = makeState(bci_, depthBefore_, false);
  return stateBefore_;
}

void MethodParser::addCheckpoint(int bci, int depth) {
  if (!context_.hasAllocations || !compilation_.tier().optimizes || !flags::DoEscapeAnalysis || !b_.isReachable())
    return;
  const Block& block = *b_.block;
  bool isSide = block.predecessors.size() == 1 && block.predecessors[0]->successors.size() > 1;
  if (!isSide || std::ranges::find(block.nodes, Op::Checkpoint, &Node::op) != block.nodes.end()) return;
  b_.add(Op::Checkpoint, Type::Void)->state = makeState(bci, depth, false);
}

void MethodParser::push(Node* value) {
  if (!b_.isReachable()) return;
  slots_.values[method_.maxLocals + slots_.depth++] = value;
  if (isWideValue(value)) slots_.values[method_.maxLocals + slots_.depth++] = nullptr;
}

Node* MethodParser::popValue() {
  Node* value = slots_.values[method_.maxLocals + --slots_.depth];
  return value != nullptr ? value : slots_.values[method_.maxLocals + --slots_.depth];
}

void MethodParser::setLocal(int index, Node* value) {
  std::vector<Node*>& values = slots_.values;
  if (index > 0 && values[index - 1] != nullptr && isWideValue(values[index - 1])) values[index - 1] = nullptr;
  values[index] = value;
  if (isWideValue(value)) values[index + 1] = nullptr;
}

Node* MethodParser::improve(Node* value, Node* refined) {
  if (!value->has(kFloating)) std::ranges::replace(slots_.values, value, refined);
  return refined;
}

Node* MethodParser::speculate(Condition condition, TrapReason reason) {
  if (!b_.isReachable() || fold(graph_, condition) == true) return graph_.i32(0);
  return b_.guard(condition, blame(reason), stateBefore());
}

}  // namespace moka::jit
