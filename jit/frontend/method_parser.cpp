#include "jit/frontend/method_parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "jit/frontend/parse_bytecodes.h"
#include "jit/frontend/parse_exceptions.h"
#include "jit/frontend/parse_locks.h"
#include "jit/ir/limits.h"
#include "jit/ir/trace.h"
#include "jit/opt/vm_layout.h"
#include "runtime/bytecode/descriptor.h"
#include "runtime/bytecode/slot_liveness.h"
#include "runtime/code/x86/calling_convention.h"
#include "runtime/link/site.h"
#include "runtime/object/local_types.h"
#include "runtime/thread/thread.h"

namespace moka::jit {
namespace {

Method& prepared(Method& method) {
  prepareMethod(method);
  return method;
}

}  // namespace

Checked<> parse(Compilation& compilation) {
  QuietScope quiet(compilation.self);
  compilation.feedback.recallProfile(compilation.method);
  Graph& graph = compilation.graph;
  graph.method = &compilation.method;
  graph.level = compilation.level;
  graph.returnType = typeOf(compilation.method.returnType);
  if (graph.trace != nullptr) graph.trace->moveTo(0, graph.method, std::max(compilation.osrBci, 0));
  ParseContext context{compilation, Builder(graph, graph.newBlock()), {}};
  return MethodParser(context, compilation.method, nullptr, std::max(compilation.osrBci, 0)).parseRoot();
}

MethodParser::MethodParser(ParseContext& context, Method& method, MethodParser* caller, int entryBci)
    : context(context),
      compilation(context.compilation),
      graph(compilation.graph),
      oracle(compilation.oracle),
      b(context.builder),
      method(prepared(method)),
      caller(caller),
      profile(compilation.tier().gathersProfile ? &MethodProfile::of(method) : method.profile.get()),
      frame(b, method, caller != nullptr ? caller->frame.stateAfterCall() : nullptr),
      flow(context, method, frame, entryBci) {}

Checked<> MethodParser::parseRoot() {
  if (!flow.blocks.isComplete()) {
    return Problem{fmt::format("it has more than {} blocks, with its subroutines copied", BlockMap::kMaxBlocks)};
  }
  if (compilation.osrBci == Compilation::kNotOsr) {
    enterMethod(addParameters());
  } else {
    enterLoop();
  }
  parseBody();
  throwToCaller(*this);
  return {};
}

void MethodParser::parseInlined(const Arguments& arguments) {
  enterMethod(arguments);
  parseBody();
}

Arguments MethodParser::addParameters() {
  Arguments arguments;
  auto add = [&](Type type, RefType refType) {
    Node* parameter = arguments.emplace_back(b.add(Op::Parameter, type));
    parameter->set<payload::Index>(static_cast<int32_t>(graph.parameterTypes.size()));
    parameter->refType = refType;
    graph.parameterTypes.push_back(type);
  };
  if (!method.isStatic()) {
    RefType holder = oracle.declaredType(method.holder);
    add(Type::Ref, {holder.klass, holder.exact, true});
  }
  for (std::string_view parameter : MethodDescriptor(method.descriptor)) {
    add(typeOf(basicTypeOf(parameter[0])), oracle.declaredType(method.holder, parameter));
  }
  return arguments;
}

// Builds all that comes before the first bytecode.
void MethodParser::enterMethod(const Arguments& arguments) {
  frame.setArguments(arguments);
  if (showsContextToVm(method)) {
    b.store(vmStateAt(MemoryType::RawRef, offsetof(Thread, scratch)), graph.thread(), nullptr, arguments[1]);
  }
  if (!method.isStatic()) receiver = arguments[0];
  if (caller == nullptr) {
    FrameState* state = frame.stateAt(FrameState::kMethodEntry);
    b.add(Op::EntryCheck, Type::Void)->state = state;
    context.countDown(compilation.feedback.entryCounter(), state);
  }
  if (compilation.tier().gathersProfile) increment(profile->invocations);
  if (method.isSynchronized()) {
    lockObject(*this, method.isStatic() ? oracle.constantIn(graph, method.holder->mirrorSlot) : arguments[0], 0);
  }
}

// For on-stack replacement: fills the frame from the values that the interpreter hands over at a loop's header.
void MethodParser::enterLoop() {
  graph.parameterTypes = {Type::I64};
  Node* values = b.add(Op::Parameter, Type::I64);
  auto loadSlot = [&](int index, BasicType type) {
    MemoryType memoryType = type == BasicType::Reference ? MemoryType::RawRef : memoryTypeOf(type);
    return b.load(vmStateAt(memoryType, index * sizeof(Slot)), values);
  };
  SlotState live = method.liveness().at(compilation.osrBci);
  std::optional<LocalTypes> keptTypes;
  if (keepsLocalsForDebugger) keptTypes.emplace(method);
  for (int local = 0; local < method.maxLocals; local++) {
    if (!live.isLive(local)) continue;
    BasicType type = live.isReference(local) ? BasicType::Reference : flow.blocks.typeOfFirstRead(local);
    if (type == BasicType::Void && keptTypes) type = keptTypes->at(compilation.osrBci, local);
    // A live local that no compiled path reads is needed only by a path that is left to the interpreter. It is loaded
    // as an int.
    frame.slots.values[local] = loadSlot(local, type == BasicType::Void ? BasicType::Int : type);
    if (isWide(type)) local++;
  }
  for (int i = 0; i < compilation.osrLockCount; i++) {
    frame.slots.locks.push_back(loadSlot(method.maxLocals + i, BasicType::Reference));
    frame.slots.locks.back()->refType.nonNull = true;
  }
}

void MethodParser::parseBody() {
  flow.goTo(flow.blocks.at(0));
  while (flow.enterNextBlock()) {
    limits::checkTime();
    const BytecodeBlock& block = flow.block();
    for (int bci = block.start; bci < block.end && b.isReachable();) {
      Instruction instruction(method.code(), bci);
      frame.moveTo(bci);
      parseInstruction(*this, instruction);
      bci = instruction.nextBci();
    }
    if (b.isReachable()) flow.goTo(flow.targetAt(block.end));
  }
}

Node* MethodParser::speculate(Condition condition, TrapReason reason) {
  if (!b.isReachable() || fold(graph, condition) == true) return graph.i32(0);
  return b.guard(condition, blame(reason), frame.stateBefore());
}

}  // namespace moka::jit
