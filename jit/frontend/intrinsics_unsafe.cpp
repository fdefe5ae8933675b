// Intrinsics for jdk.internal.misc.Unsafe. Unless an access is seen to be that of a field, it may touch any memory, and
// so has no alias class. It is also pinned in place, because the compiler cannot tell which of the program's checks
// makes it safe.
#include "jit/frontend/intrinsics.h"
#include "jit/frontend/raw_access.h"
#include "jit/frontend/referents.h"
#include "jit/frontend/runtime_support.h"
#include "jit/ir/value_facts.h"
#include "jit/leaves/allocation_leaves.h"
#include "jit/leaves/copy_leaves.h"
#include "jit/opt/vm_layout.h"
#include "runtime/object/well_known.h"

namespace moka::jit {
namespace {

using Expansion = Intrinsic::Expansion;

bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::optional<BasicType> consumeType(std::string_view& text) {
  constexpr std::string_view kNames[] = {"Boolean", "Byte", "Char",   "Short",    "Int",
                                         "Float",   "Long", "Double", "Reference"};
  for (size_t i = 0; i < std::size(kNames); i++) {
    if (consume(text, kNames[i])) return static_cast<BasicType>(i);
  }
  return std::nullopt;
}

// Builds one load, store or atomic update. The call's first arguments are the Unsafe, an object or null, and then an
// offset into the object or an absolute address.
Node* accessAt(Intrinsic& call, Node* object, Op op, BasicType type, Ordering ordering,
               std::initializer_list<Node*> operands) {
  Builder& b = call.b;
  Node* base = object;
  Node* index = b.pin(call[2]);
  if (base->isNull()) {
    base = std::exchange(index, call.graph.i32(0));
  } else if (!base->refType.nonNull && type != BasicType::Reference) {
    base = b.add(Op::AddressOf, Type::I64, {base});
  }
  Node* node = call.graph.newNode(op, op == Op::Store ? Type::Void : typeOf(type), {base, index});
  node->inputs.insert(node->inputs.end(), operands);
  node->access = {.type = memoryTypeOf(type), .ordering = ordering};
  if (ordering == Ordering::Plain) node->set<payload::Reach>(reachOf(object));
  return b.add(node);
}

// LLVM cannot optimise an access whose base may be an object or null. So at level 4 a plain one gets a path for each,
// between which the pass `unswitch` decides before a loop.
Node* access(Intrinsic& call, Op op, BasicType type, Ordering ordering, std::initializer_list<Node*> operands) {
  Builder& b = call.b;
  bool splits = call.graph.tier().usesLlvm() && ordering == Ordering::Plain && type != BasicType::Reference &&
                !call[1]->refType.nonNull && !call[1]->isNull();
  if (!splits) return accessAt(call, call[1], op, type, ordering, operands);
  Block* isNull = b.continueIf({Cond::Ne, call[1], call.graph.null()}, 0.8F);
  Node* inObject = accessAt(call, b.pin(call[1], {nullptr, false, true}), op, type, ordering, operands);
  Block* isObject = std::exchange(b.block, isNull);
  Node* outside = accessAt(call, call.graph.null(), op, type, ordering, operands);
  if (op == Op::Store) inObject = outside = nullptr;
  return b.merge({{isObject, inObject}, {b.block, outside}});
}

// Returns the ordinary field that the call's object and offset are known to name, or nullptr. Method handles,
// VarHandles and reflection reach fields in this way.
Field* namedField(Intrinsic& call, BasicType type) {
  const RefType& object = call[1]->refType;
  if (!object.nonNull || object.klass == nullptr || object.klass->kind != ClassKind::Instance) return nullptr;
  for (Class* holder = object.klass; holder != nullptr; holder = holder->super) {
    for (Field& field : holder->fields) {
      if (!field.isStatic() && call[2]->isConst(field.offset))
        return field.type == type && !field.isVolatile() && !field.isInjected ? &field : nullptr;
    }
  }
  return nullptr;
}

Expansion getOrPut(Intrinsic& call, bool isPut, BasicType type, std::string_view mode) {
  bool isPlain = mode.empty() || mode == "Unaligned";
  bool isOrdered = mode == "Volatile" || mode == "Acquire" || mode == "Release" || mode == "Opaque";
  if ((!isPlain && !isOrdered) || call.arguments.size() != (isPut ? 4 : 3)) return std::nullopt;
  Ordering ordering = isPlain ? Ordering::Plain : Ordering::Ordered;
  Field* field = isPlain ? namedField(call, type) : nullptr;
  if (!isPut) {
    Node* value = field != nullptr ? call.b.load(call.oracle.accessTo(field), call[1])
                                   : access(call, Op::Load, type, ordering, {});
    if (type == BasicType::Reference && field == nullptr) return checkedAsReferent(call.b, value, call[1], call[2]);
    return type == BasicType::Boolean ? call.b.compare({Cond::Ne, value, call.graph.i32(0)}) : value;
  }
  Node* value = type == BasicType::Boolean ? call.b.binary(Op::And, call[3], 1) : call[3];
  if (field != nullptr && !field->isFinal() && !field->isStable) {
    call.b.store(call.oracle.accessTo(field), call[1], nullptr, value);
  } else {
    access(call, Op::Store, type, ordering, {value});
  }
  if (mode == "Volatile") call.b.fence(FenceKind::Full);
  return nullptr;
}

// Expands a method whose name is a verb, a type and a mode, such as getIntVolatile or compareAndSetLong.
Expansion expandAccess(Intrinsic& call) {
  std::string_view name = call.method.name;
  enum class Verb : uint8_t { GetAndAdd, GetAndSet, Get, Put, CompareAndSet, WeakCompareAndSet, CompareAndExchange };
  constexpr std::string_view kVerbs[] = {"getAndAdd",         "getAndSet",         "get", "put", "compareAndSet",
                                         "weakCompareAndSet", "compareAndExchange"};
  size_t index = 0;
  while (index < std::size(kVerbs) && !consume(name, kVerbs[index])) index++;
  std::optional<BasicType> type = consumeType(name);
  if (index == std::size(kVerbs) || !type || (*type == BasicType::Reference && call[1]->isNull())) return std::nullopt;
  auto verb = static_cast<Verb>(index);
  if (verb == Verb::Get || verb == Verb::Put) return getOrPut(call, verb == Verb::Put, *type, name);

  if (*type != BasicType::Int && *type != BasicType::Long && *type != BasicType::Reference) return std::nullopt;
  if (verb == Verb::GetAndAdd || verb == Verb::GetAndSet) {
    return access(call, verb == Verb::GetAndAdd ? Op::AtomicAdd : Op::AtomicSwap, *type, Ordering::Ordered, {call[3]});
  }
  Node* found = access(call, Op::AtomicCas, *type, Ordering::Ordered, {call[3], call[4]});
  return verb == Verb::CompareAndExchange ? found : call.b.compare({Cond::Eq, found, call[3]});
}

Class* constantClass(Node* mirror) {
  Object* object = VmOracle::objectOf(unrefined(mirror));
  return object != nullptr && object->klass() == classes.Class ? classOfMirror(object) : nullptr;
}

}  // namespace

Expansion expandUnsafe(Intrinsic& call) {
  std::string_view name = call.method.name;
  if (name == "copyMemory0") {
    call.b.callLeaf(leaf(leaves::copyMemory), Type::Void, {call[1], call[2], call[3], call[4], call[5]},
                    reachOf(call[3]));
    return nullptr;
  }
  if (call.method.descriptor.starts_with("(Ljava/lang/Object;J")) return expandAccess(call);
  if (name == "loadFence" || name == "storeFence" || name == "fullFence") {
    call.b.fence(name == "fullFence" ? FenceKind::Full : FenceKind::Order);
    return nullptr;
  }
  if (name == "allocateInstance") {
    Class* klass = constantClass(call[1]);
    bool isPlain =
        klass != nullptr && klass->kind == ClassKind::Instance && !klass->isAbstract() && klass->isInitialized();
    if (isPlain) return call.newInstance(klass);
    if (!call.canTrap()) return std::nullopt;
    Node* wanted = classInMirror(call.b, call.expectNonNull(call[1]));
    Node* made = call.b.callLeaf(leaf(leaves::tryNewInstance), Type::Ref, {call.graph.thread(), wanted}, kAliasVm);
    return call.orElseCall(made, {call.b.continueIf({Cond::Ne, made, call.graph.null()}, 0.99F)});
  }
  if (name == "allocateUninitializedArray" && call.canTrap()) {
    Class* element = constantClass(call[1]);
    if (element == nullptr || !element->isPrimitive() || element->elementType == BasicType::Void) return std::nullopt;
    call.expect({Cond::Ge, call[2], call.graph.i32(0)});
    return call.newUnclearedArray(call.graph.address(element->arrayClass), element->elementType, call[2]);
  }
  return std::nullopt;
}

}  // namespace moka::jit
