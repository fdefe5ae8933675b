// Finds a call's target: from the site, the receiver's type, the class hierarchy, the profile or a constant method
// handle. Each function returns the call's result, or nullptr if it has none.
#include <algorithm>

#include "jit/frontend/intrinsics.h"
#include "jit/frontend/method_parser.h"
#include "jit/frontend/runtime_support.h"
#include "jit/ir/trace.h"
#include "jit/opt/vm_layout.h"
#include "runtime/classfile/constant_pool.h"
#include "runtime/classfile/descriptor.h"
#include "runtime/link/dispatch_tables.h"
#include "runtime/object/well_known.h"

namespace moka::jit {
namespace {

// A class with less than this share of a site's receivers does not pay for its test.
constexpr float kLeastShareToTest = 0.3F;

bool isCallable(const Method* method) {
  return method != nullptr && (method->kind == MethodKind::Bytecode || method->kind == MethodKind::Native);
}

Method* selectFor(Class* receiver, Method& method) {
  bool canSelect =
      receiver->isLinked() && receiver->isSubtypeOf(method.holder) && (receiver->isArray() || !receiver->isAbstract());
  Method* target = canSelect ? selectMethod(receiver, &method) : nullptr;
  return isCallable(target) ? target : nullptr;
}

// As selectVirtual() does, for an entry of an interface's table.
Node* skipNotPublicStandIn(Builder& b, Node* entry) {
  if (!b.isReachable()) return entry;
  Node* kind = b.load(immutableAt(MemoryType::U8, offsetof(Method, kind)), entry);
  auto [isOrdinary, isStandIn] = b.branch({Cond::Ne, kind, b.graph.i32(static_cast<int>(MethodKind::NotPublic))}, 1);
  b.block = isStandIn;
  Node* original = b.isReachable() ? loadLow(b, b.pin(entry), offsetof(NotPublicStandIn, original)) : nullptr;
  return b.merge({{isOrdinary, entry}, {b.block, original}});
}

Method* methodIn(Object* memberName) {
  Method* method = memberName != nullptr ? memberName->at<Method*>(offsets.MemberName_vmtarget) : nullptr;
  if (method != nullptr) CompilationScope::keep(method->holder);
  return method;
}

}  // namespace

void MethodParser::parseInvoke(const Instruction& instruction) {
  Bytecode opcode = instruction.opcode();
  MethodDescriptor descriptor(method_.holder->pool->memberDescriptor(instruction.poolIndex()));
  resultDescriptor_ = descriptor.returnDescriptor();
  bool hasReceiver = opcode != Bytecode::invokestatic && opcode != Bytecode::invokedynamic;
  Arguments arguments(descriptor.parameterCount() + hasReceiver);
  for (size_t i = arguments.size(); i-- > 0;) arguments[i] = popValue();

  Node* result = nullptr;
  if (Site* site = linkedSite()) {
    if (hasReceiver) arguments[0] = nullCheck(arguments[0]);
    if (site->root != nullptr && opcode != Bytecode::invokestatic)
      arguments.push_back(oracle_.constantIn(graph_, site->root));
    if (site->checksReceiver) arguments[0] = requireInterface(arguments[0], *site);
    result = site->dispatch == Dispatch::Direct ? invokeDirectly(*site->method, arguments)
                                                : invokeVirtually(*site, arguments);
  } else {
    result = invokeUnlinked(instruction, arguments);
  }
  if (descriptor.returnType() != BasicType::Void) push(result);
}

Node* MethodParser::invokeUnlinked(const Instruction& instruction, Arguments& arguments) {
  Node* site = linkLate();
  Node* callee;
  Bytecode opcode = instruction.opcode();
  if (opcode == Bytecode::invokestatic || opcode == Bytecode::invokedynamic) {
    callee = b_.load(vmStateAt(MemoryType::U32, offsetof(Site, method)), site);
  } else {
    callee = callRuntime(stubs::selectTarget(), Type::I64, {site, nullCheck(arguments[0])});
  }
  // A callee that takes no appendix does not notice one more argument.
  const ConstantPool& pool = *method_.holder->pool;
  if (opcode == Bytecode::invokedynamic ||
      pool.text(pool.classIndex(instruction.poolIndex())).starts_with("java/lang/invoke/")) {
    arguments.push_back(b_.callLeaf(leaf(rootOf), Type::Ref, {site}, kAliasVm));
  }
  return call(callee, arguments);
}

Node* MethodParser::requireInterface(Node* receiver, Site& site) {
  Class* interface = site.klass;
  Node* proof = require({Cond::Ne, b_.instanceOf(receiver, interface, false), graph_.i32(0)}, TrapReason::ClassCheck,
                        stubs::wrongReceiver(), {graph_.address(&site), receiver});
  return b_.refine(receiver, proof, {interface, false, true});
}

// The target for every class that the receiver can have, if there is one. May rest on the classes linked so far.
Method* MethodParser::onlyTarget(Node* receiver, Method& method) {
  Class* context = receiver->refType.klass;
  if (receiver->refType.exact) return selectFor(context, method);
  if (context == nullptr || oracle_.involvesInterface(context) || !context->isSubtypeOf(method.holder))
    context = method.holder;
  if (context->isArray()) return selectFor(classes.Object, method);
  if (context->isInterface() || !context->isLinked() || context == classes.Object) return nullptr;
  Method* target = uniqueTarget(context, &method);
  if (!isCallable(target)) return nullptr;
  if (!target->cannotBeOverridden() || !context->isSubtypeOf(target->holder)) {
    oracle_.assumptions.push_back(
        {.kind = Assumption::Kind::UniqueTarget, .context = context, .method = &method, .target = target});
  }
  return target;
}

Node* MethodParser::invokeVirtually(Site& site, Arguments& arguments) {
  Node*& receiver = arguments[0];
  if (!b_.isReachable()) return nullptr;
  Method* target = onlyTarget(receiver, *site.method);
  // Other callers of this method may know less about the receiver.
  if (target == nullptr || caller_ != nullptr) profileClass(receiver);
  if (target == nullptr) return invokeByProfile(site, arguments);
  if (site.dispatch == Dispatch::Interface) receiver = requireInterface(receiver, site);
  if (!receiver->refType.exact) receiver = b_.refine(receiver, graph_.i32(0), oracle_.declaredType(target->holder));
  return invokeDirectly(*target, arguments);
}

Node* MethodParser::invokeByProfile(Site& site, Arguments& arguments) {
  Node* receiver = arguments[0];
  bool isComplete;
  std::vector<SeenClass> seen = seenClasses(receiver, isComplete);
  auto targetFor = [&](Class* klass) {
    return site.dispatch == Dispatch::Interface && !klass->isSubtypeOf(site.klass) ? nullptr
                                                                                   : selectFor(klass, *site.method);
  };
  isComplete &= std::ranges::all_of(seen, targetFor, &SeenClass::klass);
  if (isComplete && seen.size() == 1) {
    arguments[0] = speculateOnClass(receiver, seen[0].klass);
    return invokeDirectly(*targetFor(seen[0].klass), arguments);
  }

  std::vector<Arrival> results;
  Slots before = slots_;
  float remaining = 1;
  for (const SeenClass& entry : seen) {
    Method* target = targetFor(entry.klass);
    if (target == nullptr ||
        (!isComplete && (entry.share < kLeastShareToTest || reasonNotToInline(*target, arguments) != nullptr)))
      continue;
    Arguments own = arguments;
    Block* isOther = nullptr;
    if (isComplete && &entry == &seen.back()) {
      own[0] = speculateOnClass(receiver, entry.klass);
    } else {
      isOther = b_.continueIf({Cond::Eq, loadClassOf(b_, receiver), graph_.address(entry.klass)},
                              std::min(entry.share / remaining, 0.999F));
      own[0] = b_.pin(receiver, {entry.klass, true, true});
    }
    addCheckpoint(bci_, depthBefore_);
    Node* result = invokeDirectly(*target, own);
    results.push_back({std::exchange(b_.block, isOther), result});
    slots_ = before;
    remaining -= entry.share;
  }
  if (b_.isReachable()) {
    addCheckpoint(bci_, depthBefore_);
    Node* result = invokeThroughTable(site, arguments);
    results.push_back({b_.block, result});
  }
  return b_.merge(std::move(results));
}

Node* MethodParser::invokeThroughTable(Site& site, Arguments& arguments) {
  Node* receiver = arguments[0];
  if (site.method->holder == classes.Object && site.method->name == "hashCode") {
    if (std::optional<Node*> hash = Intrinsic::expandVirtualHashCode(*this, site, arguments)) return *hash;
  }
  if (graph_.trace != nullptr) graph_.trace->noteCall(site.method, false, "virtual call");
  if (site.dispatch == Dispatch::Virtual) return call(loadLow(b_, loadClassOf(b_, receiver), site.offset), arguments);

  // The entry that proves the receiver's class also has its methods, unless a superinterface declares this one.
  Class* holder = site.method->holder;
  if (holder != site.klass) receiver = requireInterface(receiver, site);
  auto [table, offset] = findSupertypeEntry(b_, loadClassOf(b_, receiver), graph_.address(holder));
  Node* proof = b_.add(Op::Anchor, Type::Void);
  if (holder == site.klass) {
    Condition implements{Cond::Eq, loadLow(b_, table, offsetof(Supertype, klass), offset), graph_.address(holder)};
    proof = require(implements, TrapReason::ClassCheck, stubs::wrongReceiver(), {graph_.address(&site), receiver});
  }
  Node* methods = loadLow(b_, table, offsetof(Supertype, methods), b_.refine(offset, proof));
  Node* callee = loadLow(b_, methods, site.offset);
  return call(site.isInterfaceCall ? callee : skipNotPublicStandIn(b_, callee), arguments);
}

// What a primitive of java.lang.invoke calls, if its handle or member is a constant. Adapts the arguments to it.
Method* MethodParser::targetOfHandle(Method& primitive, Arguments& arguments) {
  Method* target;
  if (primitive.kind == MethodKind::InvokeBasic) {
    Object* handle = VmOracle::objectOf(unrefined(arguments[0]));
    if (handle == nullptr || !handle->klass()->isSubtypeOf(classes.MethodHandle)) return nullptr;
    target = methodIn(heap::load(heap::load(handle, offsets.MethodHandle_form), offsets.LambdaForm_vmentry));
    return isCallable(target) ? target : nullptr;
  }
  Object* member = VmOracle::objectOf(unrefined(arguments.back()));
  target = member != nullptr && member->klass() == classes.MemberName ? methodIn(member) : nullptr;
  if (target == nullptr || (target->isStatic() && !target->holder->isInitialized())) return nullptr;

  // The handle's own casts, which may be mere branches here, are what makes the arguments fit.
  Arguments adapted(arguments.begin(), arguments.end() - 1);
  auto argument = adapted.begin();
  if (!target->isStatic()) {
    *argument = b_.pin(nullCheck(*argument), oracle_.declaredType(target->holder));
    if (primitive.kind != MethodKind::LinkToSpecial && !target->cannotBeOverridden())
      target = onlyTarget(*argument, *target);
    ++argument;
  }
  if (!isCallable(target)) return nullptr;
  for (std::string_view parameter : MethodDescriptor(target->descriptor)) {
    if (argument == adapted.end() || (*argument)->type != typeOf(basicTypeOf(parameter[0]))) return nullptr;
    if ((*argument)->type == Type::Ref && !(*argument)->isNull()) {
      *argument = b_.pin(*argument, oracle_.declaredType(target->holder, parameter));
    }
    ++argument;
  }
  arguments = std::move(adapted);
  return target;
}

Node* MethodParser::invokeDirectly(Method& target, Arguments& arguments) {
  if (!b_.isReachable()) return nullptr;
  if (target.kind >= MethodKind::InvokeBasic) {
    if (Method* known = targetOfHandle(target, arguments)) return invokeDirectly(*known, arguments);
  }
  std::optional<Node*> result = Intrinsic::expand(*this, target, arguments);
  if (result && graph_.trace != nullptr) graph_.trace->noteCall(&target, true, "intrinsic");
  if (!result) result = tryInline(target, arguments);
  if (!result) return call(graph_.address(&target), arguments);
  return resultDescriptor_[0] == 'V' ? nullptr : *result;
}

Node* MethodParser::call(Node* callee, const Arguments& arguments) {
  Type type = typeOf(basicTypeOf(resultDescriptor_[0]));
  Node* node = graph_.newNode(Op::Call, type, {callee});
  node->inputs.insert(node->inputs.end(), arguments.begin(), arguments.end());
  node->state = makeState(bci_, slots_.depth, true);
  node->refType = oracle_.declaredType(method_.holder, resultDescriptor_);
  addCall(node);
  return type == Type::Void ? nullptr : node;
}

}  // namespace moka::jit
