#include "jit/frontend/parse_calls.h"

#include <algorithm>

#include "jit/frontend/class_speculation.h"
#include "jit/frontend/inlining_policy.h"
#include "jit/frontend/intrinsics.h"
#include "jit/frontend/parse_exceptions.h"
#include "jit/frontend/runtime_support.h"
#include "jit/frontend/site_linking.h"
#include "jit/ir/trace.h"
#include "jit/opt/vm_layout.h"
#include "runtime/bytecode/constant_pool.h"
#include "runtime/bytecode/descriptor.h"
#include "runtime/bytecode/slot_liveness.h"
#include "runtime/code/dispatch_tables.h"
#include "runtime/object/class_group.h"
#include "runtime/object/well_known.h"
#include "runtime/thread/safepoint.h"

namespace moka::jit {
namespace {

// A class with less than this share of a site's receivers does not pay for its test.
constexpr float kLeastShareToTest = 0.3F;

bool isCallable(const Method* method) {
  return method != nullptr && (method->kind == MethodKind::Bytecode || method->kind == MethodKind::Native);
}

// The method that a receiver of exactly this class runs, or nullptr if that is not known or the call would throw.
Method* selectFor(Class* receiver, Method& method) {
  bool canSelect =
      receiver->isLinked() && receiver->isSubtypeOf(method.holder) && (receiver->isArray() || !receiver->isAbstract());
  Method* target = canSelect ? selectMethod(receiver, &method) : nullptr;
  return isCallable(target) ? target : nullptr;
}

// An interface's table holds a stand-in for a method that is not public, which makes invokeinterface throw.
// invokevirtual must call the method itself, so this steps from the stand-in to it, as selectVirtual() does.
Node* skipNotPublicStandIn(Builder& b, Node* entry) {
  if (!b.isReachable()) return entry;
  Node* kind = b.load(immutableAt(MemoryType::U8, offsetof(Method, kind)), entry);
  auto [isOrdinary, isStandIn] = b.branch({Cond::Ne, kind, b.graph.i32(static_cast<int>(MethodKind::NotPublic))}, 1);
  b.block = isStandIn;
  Node* original = b.isReachable() ? loadLow(b, b.pin(entry), offsetof(NotPublicStandIn, original)) : nullptr;
  return b.merge({{isOrdinary, entry}, {b.block, original}});
}

// Builds a call whose site could not be linked at compile time. The code links it and selects the target when it runs.
Node* invokeUnlinked(MethodParser& parser, const Instruction& instruction, Arguments& arguments) {
  Node* site = linkLate(parser);
  Node* callee;
  Bytecode opcode = instruction.opcode();
  if (opcode == Bytecode::invokestatic || opcode == Bytecode::invokedynamic) {
    callee = parser.b.load(vmStateAt(MemoryType::U32, offsetof(Site, method)), site);
  } else {
    callee = callRuntime(parser, stubs::selectTarget(), Type::I64, {site, nullCheck(parser, arguments[0])});
  }
  // Such a call may need an appendix as its last argument. Always pass one, as a callee that takes none ignores it.
  const ConstantPool& pool = parser.method.pool();
  if (opcode == Bytecode::invokedynamic ||
      pool.text(pool.classIndex(instruction.poolIndex())).starts_with("java/lang/invoke/")) {
    arguments.push_back(parser.b.callLeaf(leaf(rootOf), Type::Ref, {site}, kAliasVm));
  }
  return callMethod(parser, callee, arguments);
}

Node* requireInterface(MethodParser& parser, Node* receiver, Site& site) {
  Class* interface = site.klass;
  Node* proof = require(parser, {Cond::Ne, parser.b.instanceOf(receiver, interface, false), parser.graph.i32(0)},
                        TrapReason::ClassCheck, stubs::wrongReceiver(), {parser.graph.address(&site), receiver});
  return parser.b.refine(receiver, proof, {interface, false, true});
}

// Returns the target if it is the same for every class that the receiver can have, or else nullptr. If that holds only
// for the classes linked so far, it records an assumption.
Method* onlyTarget(MethodParser& parser, Node* receiver, Method& method) {
  Class* context = receiver->refType.klass;
  if (receiver->refType.exact) return selectFor(context, method);
  if (context == nullptr || parser.oracle.involvesInterface(context) || !context->isSubtypeOf(method.holder))
    context = method.holder;
  if (context->isArray()) return selectFor(classes.Object, method);
  if (context->isInterface() || !context->isLinked() || context == classes.Object) return nullptr;
  Method* target = uniqueTarget(context, &method);
  if (!isCallable(target)) return nullptr;
  if (!target->cannotBeOverridden() || !context->isSubtypeOf(target->holder)) {
    parser.oracle.assumptions.push_back(
        {.kind = Assumption::Kind::UniqueTarget, .context = context, .method = &method, .target = target});
  }
  return target;
}

// For invokeBasic or a linkTo method with a constant handle or member, returns the method that it calls, and adapts the
// arguments to that. Otherwise nullptr.
Method* targetOfHandle(MethodParser& parser, Method& primitive, Arguments& arguments) {
  Method* target;
  if (primitive.kind == MethodKind::InvokeBasic) {
    Object* handle = VmOracle::objectOf(unrefined(arguments[0]));
    if (handle == nullptr || !handle->klass()->isSubtypeOf(classes.MethodHandle)) return nullptr;
    target = parser.oracle.targetOf(unrefined(arguments[0]));
    return isCallable(target) ? target : nullptr;
  }
  Object* member = VmOracle::objectOf(unrefined(arguments.back()));
  if (member != nullptr && member->klass() == classes.NativeEntryPoint) {
    arguments.pop_back();
    return member->at<Method*>(offsets.NativeEntryPoint_downcallStubAddress);
  }
  target = member != nullptr && member->klass() == classes.MemberName
               ? parser.oracle.targetOf(unrefined(arguments.back()))
               : nullptr;
  if (target == nullptr || (target->isStatic() && !target->holder->isInitialized())) return nullptr;

  // Pin each argument with its parameter's type. The handle has already checked the types, but perhaps by branches that
  // leave no Refine.
  Arguments adapted(arguments.begin(), arguments.end() - 1);
  auto argument = adapted.begin();
  if (!target->isStatic()) {
    *argument = parser.b.pin(nullCheck(parser, *argument), parser.oracle.declaredType(target->holder));
    if (primitive.kind != MethodKind::LinkToSpecial && !target->cannotBeOverridden())
      target = onlyTarget(parser, *argument, *target);
    ++argument;
  }
  if (!isCallable(target)) return nullptr;
  for (std::string_view parameter : MethodDescriptor(target->descriptor)) {
    if (argument == adapted.end() || (*argument)->type != typeOf(basicTypeOf(parameter[0]))) return nullptr;
    if ((*argument)->type == Type::Ref && !(*argument)->isNull()) {
      *argument = parser.b.pin(*argument, parser.oracle.declaredType(target->holder, parameter));
    }
    ++argument;
  }
  arguments = std::move(adapted);
  return target;
}

// Parses the target into this graph, and returns its result. Empty if the inlining policy refuses.
std::optional<Node*> tryInline(MethodParser& parser, Method& target, const Arguments& arguments) {
  const char* refusal = reasonNotToInline(parser, target, arguments);
  if (refusal == nullptr && target.liveness().hasSubroutines()) refusal = "has subroutines";
  if (parser.graph.trace != nullptr)
    parser.graph.trace->noteCall(&target.identity(), !refusal, refusal != nullptr ? refusal : "inlined");
  if (refusal != nullptr) return std::nullopt;

  CompilationScope::use(target);
  pollSafepoint(parser.compilation.self);
  MethodParser callee(parser.context, target, &parser, 0);
  double frequency = parser.b.block->frequency;
  callee.parseInlined(arguments);
  if (parser.graph.trace != nullptr) parser.graph.trace->returnTo(parser.frame.inliningDepth());
  dispatchException(parser, parser.b.merge(std::move(callee.exits.throws)));
  Node* result = parser.b.merge(std::move(callee.exits.returns));
  // Restore the frequency from before the call. The callee's loops have only rough estimates, which must not affect the
  // code after it.
  if (parser.b.isReachable()) parser.b.block->frequency = frequency;
  return result;
}

// Builds a call whose target is known: as an intrinsic, inlined, or else as a Call.
Node* invokeDirectly(MethodParser& parser, Method& target, Arguments& arguments) {
  if (!parser.b.isReachable()) return nullptr;
  if (target.kind >= MethodKind::InvokeBasic) {
    if (Method* known = targetOfHandle(parser, target, arguments)) return invokeDirectly(parser, *known, arguments);
  }
  // An intrinsic stands for the JDK's or the VM's own code, and not for what an agent has put in its place.
  Method& body = target.current();
  bool isReplacedByVm = body.kind == MethodKind::Native && !body.isNative();
  std::optional<Node*> result;
  if ((!target.isObsolete() || isReplacedByVm) && body.reasonsToInterpret == 0) {
    GroupPin pin(body.group());
    result = Intrinsic::expand(parser, target, arguments);
    if (result) CompilationScope::use(body);
  }
  if (result && parser.graph.trace != nullptr) parser.graph.trace->noteCall(&target, true, "intrinsic");
  if (!result) result = tryInline(parser, target.current(), arguments);
  if (!result) return callMethod(parser, parser.graph.address(&target), arguments);
  return parser.resultDescriptor[0] == 'V' ? nullptr : *result;
}

// Builds a call that looks its target up in the receiver's virtual table or interface table.
Node* invokeThroughTable(MethodParser& parser, Site& site, Arguments& arguments) {
  Node* receiver = arguments[0];
  if (site.method->holder == classes.Object && site.method->name == "hashCode") {
    if (std::optional<Node*> hash = Intrinsic::expandVirtualHashCode(parser, site, arguments)) return *hash;
  }
  if (parser.graph.trace != nullptr) parser.graph.trace->noteCall(site.method, false, "virtual call");
  if (site.dispatch == Dispatch::Virtual)
    return callMethod(parser, loadLow(parser.b, loadClassOf(parser.b, receiver), site.offset), arguments);

  // One entry of the receiver's table of supertypes both proves that it has the interface and leads to its methods. If
  // a superinterface declares the method, the named interface needs a check of its own.
  Class* holder = site.method->holder;
  if (holder != site.klass) receiver = requireInterface(parser, receiver, site);
  auto [table, offset] = findSupertypeEntry(parser.b, loadClassOf(parser.b, receiver), parser.graph.address(holder));
  Node* proof = parser.b.add(Op::Anchor, Type::Void);
  if (holder == site.klass) {
    Condition implements{Cond::Eq, loadLow(parser.b, table, offsetof(Supertype, klass), offset),
                         parser.graph.address(holder)};
    proof = require(parser, implements, TrapReason::ClassCheck, stubs::wrongReceiver(),
                    {parser.graph.address(&site), receiver});
  }
  Node* methods = loadLow(parser.b, table, offsetof(Supertype, methods), parser.b.refine(offset, proof));
  Node* callee = loadLow(parser.b, methods, site.offset);
  return callMethod(parser, site.isInterfaceCall ? callee : skipNotPublicStandIn(parser.b, callee), arguments);
}

// Tests for the receiver classes that the profile has seen, and calls each one's target directly. Any other class traps
// if the profile is complete, and otherwise goes through the table.
Node* invokeByProfile(MethodParser& parser, Site& site, Arguments& arguments) {
  Node* receiver = arguments[0];
  bool isComplete;
  std::vector<SeenClass> seen = seenClasses(parser, receiver, isComplete);
  auto targetFor = [&](Class* klass) {
    return site.dispatch == Dispatch::Interface && !klass->isSubtypeOf(site.klass) ? nullptr
                                                                                   : selectFor(klass, *site.method);
  };
  isComplete &= std::ranges::all_of(seen, targetFor, &SeenClass::klass);
  if (isComplete && seen.size() == 1) {
    arguments[0] = speculateOnClass(parser, receiver, seen[0].klass);
    return invokeDirectly(parser, *targetFor(seen[0].klass), arguments);
  }

  std::vector<Arrival> results;
  Slots before = parser.frame.slots;
  float remaining = 1;
  for (const SeenClass& entry : seen) {
    Method* target = targetFor(entry.klass);
    if (target == nullptr || (!isComplete && (entry.share < kLeastShareToTest ||
                                              reasonNotToInline(parser, target->current(), arguments) != nullptr)))
      continue;
    Arguments own = arguments;
    Block* isOther = nullptr;
    if (isComplete && &entry == &seen.back()) {
      own[0] = speculateOnClass(parser, receiver, entry.klass);
    } else {
      isOther = parser.b.continueIf({Cond::Eq, loadClassOf(parser.b, receiver), parser.graph.address(entry.klass)},
                                    std::min(entry.share / remaining, 0.999F));
      own[0] = parser.b.pin(receiver, {entry.klass, true, true});
    }
    if (parser.flow.wantsCheckpoint()) parser.flow.addCheckpoint(parser.frame.stateBefore());
    Node* result = invokeDirectly(parser, *target, own);
    results.push_back({std::exchange(parser.b.block, isOther), result});
    parser.frame.slots = before;
    remaining -= entry.share;
  }
  if (parser.b.isReachable()) {
    if (parser.flow.wantsCheckpoint()) parser.flow.addCheckpoint(parser.frame.stateBefore());
    Node* result = invokeThroughTable(parser, site, arguments);
    results.push_back({parser.b.block, result});
  }
  return parser.b.merge(std::move(results));
}

Node* invokeVirtually(MethodParser& parser, Site& site, Arguments& arguments) {
  Node*& receiver = arguments[0];
  if (!parser.b.isReachable()) return nullptr;
  Method* target = onlyTarget(parser, receiver, *site.method);
  // An inlined method gathers a profile even if the target is known here, because its other callers may know less about
  // the receiver.
  if (target == nullptr || parser.caller != nullptr) profileClass(parser, receiver);
  if (target == nullptr) return invokeByProfile(parser, site, arguments);
  if (site.dispatch == Dispatch::Interface) receiver = requireInterface(parser, receiver, site);
  if (!receiver->refType.exact)
    receiver = parser.b.refine(receiver, parser.graph.i32(0), parser.oracle.declaredType(target->holder));
  return invokeDirectly(parser, *target, arguments);
}

}  // namespace

void parseInvoke(MethodParser& parser, const Instruction& instruction) {
  Bytecode opcode = instruction.opcode();
  MethodDescriptor descriptor(parser.method.pool().memberDescriptor(instruction.poolIndex()));
  parser.resultDescriptor = descriptor.returnDescriptor();
  bool hasReceiver = opcode != Bytecode::invokestatic && opcode != Bytecode::invokedynamic;
  Arguments arguments(descriptor.parameterCount() + hasReceiver);
  for (size_t i = arguments.size(); i-- > 0;) arguments[i] = parser.frame.pop();

  Node* result = nullptr;
  if (Site* site = linkedSite(parser)) {
    if (hasReceiver) arguments[0] = nullCheck(parser, arguments[0]);
    if (site->root != nullptr && opcode != Bytecode::invokestatic)
      arguments.push_back(parser.oracle.constantIn(parser.graph, site->root));
    if (site->checksReceiver) arguments[0] = requireInterface(parser, arguments[0], *site);
    result = site->dispatch == Dispatch::Direct ? invokeDirectly(parser, *site->method, arguments)
                                                : invokeVirtually(parser, *site, arguments);
  } else {
    result = invokeUnlinked(parser, instruction, arguments);
  }
  if (descriptor.returnType() != BasicType::Void) parser.frame.push(result);
}

Node* callMethod(MethodParser& parser, Node* callee, const Arguments& arguments) {
  Type type = typeOf(basicTypeOf(parser.resultDescriptor[0]));
  Node* node = parser.graph.newNode(Op::Call, type, {callee});
  node->inputs.insert(node->inputs.end(), arguments.begin(), arguments.end());
  node->state = parser.frame.stateAfterCall();
  node->refType = parser.oracle.declaredType(parser.method.holder, parser.resultDescriptor);
  addCall(parser, node);
  return type == Type::Void ? nullptr : node;
}

}  // namespace moka::jit
