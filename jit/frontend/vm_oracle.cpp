#include "jit/frontend/vm_oracle.h"

#include <algorithm>

#include "jit/ir/value_facts.h"
#include "jit/opt/use_counts.h"
#include "jit/opt/vm_layout.h"
#include "runtime/bytecode/descriptor.h"
#include "runtime/link/loader.h"
#include "runtime/object/profile.h"
#include "runtime/object/well_known.h"
#include "runtime/thread/safepoint.h"

namespace moka::jit {
namespace {

static_assert(static_cast<uint8_t>(TrapReason::Exception) == kExceptionSeen);

Class* innermostElement(Class* klass) {
  while (klass->kind == ClassKind::ReferenceArray) klass = klass->element;
  return klass;
}

// Whether the final fields of this class of the JDK may be treated as constants. Reflection cannot change them, and
// method handles and field updaters are fast only if they are folded.
bool trustsPackageOf(std::string_view className) {
  std::string_view package = className.substr(0, className.rfind('/'));
  return package == "java/lang" || package == "java/lang/invoke" || package == "sun/invoke/util" ||
         package == "jdk/internal/foreign" || package == "jdk/incubator/vector" ||
         package == "jdk/internal/vm/vector" ||
         (package == "java/util/concurrent/atomic" && className.ends_with("Updater")) ||
         className.ends_with("FieldUpdaterImpl");
}

}  // namespace

bool VmOracle::involvesInterface(Class* klass) { return innermostElement(klass)->isInterface(); }

bool VmOracle::isFinal(Class* klass) {
  Class* element = innermostElement(klass);
  return element->kind == ClassKind::PrimitiveArray || element->isFinal();
}

Class* VmOracle::commonSuperclass(Class* a, Class* b) {
  if (a->isSubtypeOf(b)) return b;
  while (a != nullptr && !b->isSubtypeOf(a)) a = a->super;
  return a == classes.Object ? nullptr : a;
}

Class* VmOracle::elementClass(Class* klass) {
  return klass->kind == ClassKind::ReferenceArray ? klass->element.get() : nullptr;
}

int64_t VmOracle::plainSizeOf(Class* klass, int32_t length) {
  if (klass->isArray()) return static_cast<int64_t>(arraySize(klass, length));
  return klass->kind == ClassKind::Instance ? klass->instanceSize : 0;
}

// A callee that is no constant comes from the dispatch tables, for the invoke that the call's state names.
ArgumentUse VmOracle::useOfArgument(const Node& call, const LentObject& object) {
  ArgumentSummaries::Subject subject{object.klass};
  if (object.contentClass != nullptr) subject = {object.klass, &fieldOf(object.field), object.contentClass};
  std::vector<Assumption>* allowed = speculates ? &assumptions : nullptr;
  const Node* callee = call.input(0);
  if (callee->isAddress()) return summaries_.useOf(*callee->asPointer<Method>(), object.argument, subject, allowed);
  return summaries_.useAt(*call.state->method, call.state->bci, object.argument, subject, allowed);
}

std::string VmOracle::nameOfField(Alias field) {
  return fieldOf(field).holder->externalName() + "." + std::string(fieldOf(field).name);
}

bool VmOracle::hasFailed(const Trap& speculation) {
  TrapReason reason = speculation.reason;
  if (!prunes && (reason == TrapReason::Unreached || reason == TrapReason::Unresolved)) return true;
  if (expectsExceptions && reason == TrapReason::Exception) return true;
  return !speculates || moka::hasFailed(*speculation.method, speculation.bci, static_cast<uint8_t>(speculation.reason));
}

Access VmOracle::accessTo(Field* field) {
  auto [entry, isNew] = aliases_.try_emplace(field, kAliasFirstField + fields_.size());
  if (isNew) fields_.push_back(field);
  // A Reference's referent is read like a volatile field, because the collector may clear it at any safepoint.
  bool isOrdered =
      field->isVolatile() || (field->holder == classes.Reference && field->offset == offsets.Reference_referent);
  return {.type = memoryTypeOf(field->type),
          .ordering = isOrdered ? Ordering::Ordered : Ordering::Plain,
          .offset = field->offset,
          .alias = entry->second};
}

RefType VmOracle::declaredType(Class* klass) {
  if (klass == nullptr || klass == classes.Object || involvesInterface(klass)) return {};
  return {klass, isFinal(klass), false};
}

RefType VmOracle::declaredType(Class* declaredIn, std::string_view descriptor) {
  size_t dimensions = descriptor.find_first_not_of('[');
  BasicType elementType = basicTypeOf(descriptor[dimensions]);
  if (dimensions == 0 && elementType != BasicType::Reference) return {};
  Class* klass = classes.primitive(elementType);
  if (elementType == BasicType::Reference) {
    std::string_view name = classNameOf(descriptor.substr(dimensions));
    Class* namer = name.starts_with("java/lang/") ? classes.Object : declaredIn;
    klass = namer->loader->findLoaded(name);
    if (klass != nullptr && klass != namer && !klass->isInterface())
      facts.push_back({.kind = Fact::Kind::ClassName, .klass = klass, .namer = namer});
  }
  for (; klass != nullptr && dimensions > 0; dimensions--) klass = klass->arrayClass;
  return declaredType(klass);
}

bool VmOracle::isTrustedFinal(const Field& field) {
  Class* holder = field.holder;
  if (!field.isFinal() || field.isRewritten) return false;
  // These are drawn at random in each run, so code that held them would serve no other.
  if (holder->name == "java/util/ImmutableCollections" && field.type != BasicType::Reference) return false;
  if (field.isStatic())
    return holder != classes.System || (field.name != "in" && field.name != "out" && field.name != "err");
  return holder->isHidden || holder->isRecord || (holder->loader->isBoot() && trustsPackageOf(holder->name));
}

VmOracle::Constant* VmOracle::find(const Object* object) {
  auto found = std::ranges::find_if(constants_, [object](const Constant& known) { return *known.slot == object; });
  return found == constants_.end() ? nullptr : &*found;
}

Node* VmOracle::constantIn(Graph& graph, Object** permanentSlot) {
  Object* object = permanentSlot != nullptr ? *permanentSlot : nullptr;
  if (object == nullptr) return graph.null();
  if (find(object) == nullptr) constants_.push_back({permanentSlot, false});
  return constantFor(graph, object);
}

Node* VmOracle::constantFor(Graph& graph, Object* object) {
  if (object == nullptr) return graph.null();
  Constant* constant = find(object);
  if (constant == nullptr) constant = &constants_.emplace_back(Constant{CompilationScope::keep(object), true});
  return graph.object(reinterpret_cast<int64_t>(constant->slot), object->klass());
}

Object* VmOracle::objectOf(const Node* constant) {
  return constant->op == Op::Object ? *reinterpret_cast<Object**>(constant->get<payload::RootSlot>()) : nullptr;
}

void VmOracle::releaseUnusedRoots(Graph& graph) {
  std::vector<uint32_t> uses = countUses(graph);
  std::erase_if(constants_, [&](const Constant& constant) {
    if (!constant.isOwned) return true;
    auto namesIt = [&](const Assumption& it) {
      return it.callSite == constant.slot || it.callSiteTarget == constant.slot;
    };
    if (uses[graph.object(reinterpret_cast<int64_t>(constant.slot), nullptr)->id] != 0 ||
        std::ranges::any_of(assumptions, namesIt)) {
      return false;
    }
    CompilationScope::drop(constant.slot);
    return true;
  });
}

// Reads a field or an element now, as a constant. With `unlessDefault`, it returns nullptr for zero or null, which may
// yet be overwritten.
Node* VmOracle::read(Graph& graph, Object* holder, int64_t offset, MemoryType type, bool unlessDefault,
                     const Field* field) {
  Fact fact{.kind = Fact::Kind::Number, .type = type, .index = offset, .holder = find(holder)->slot};
  fact.field = field != nullptr ? keyOf(*field) : find(holder)->field;
  Node* value;
  if (type == MemoryType::HeapRef) {
    value = constantFor(graph, heap::load(holder, offset));
    fact.kind = Fact::Kind::Reference;
    if (Object* object = objectOf(value)) {
      fact.object = find(object)->slot;
      find(object)->field = fact.field;
    }
  } else {
    fact.bits = readBits(holder->address(offset), type);
    value = graph.constant(typeOf(type), fact.bits);
  }
  if (unlessDefault && value->isConst(0)) return nullptr;
  facts.push_back(fact);
  return value;
}

std::vector<Node*> VmOracle::elementsOf(Graph& graph, Node* holder, const Field& field, Access element, int count) {
  Object* array = objectOf(read(graph, objectOf(holder), field.offset, MemoryType::HeapRef, false, &field));
  std::vector<Node*> elements(count);
  for (int i = 0; i < count; i++)
    elements[i] = read(graph, array, element.offset + i * element.scale, element.type, false);
  return elements;
}

Method* VmOracle::targetOf(Node* handleOrMember) {
  Object* object = objectOf(handleOrMember);
  bool isMember = object->klass() == classes.MemberName;
  Method* target = isMember ? methodOfMember(object) : methodOfHandle(object);
  if (target == nullptr || target->kind > MethodKind::Abstract) return nullptr;
  CompilationScope::keep(target->holder);
  facts.push_back({.kind = isMember ? Fact::Kind::MemberTarget : Fact::Kind::HandleTarget,
                   .method = target,
                   .holder = find(object)->slot});
  return target;
}

std::vector<Object**> VmOracle::rootSlots() const {
  std::vector<Object**> slots(constants_.size());
  std::ranges::transform(constants_, slots.begin(), &Constant::slot);
  return slots;
}

// Notes that an array came from a @Stable field, so that its elements are constants too once they are set.
void VmOracle::markStable(Node* value) {
  Object* object = value != nullptr ? objectOf(value) : nullptr;
  if (object != nullptr && object->klass()->isArray()) find(object)->hasStableElements = true;
}

Node* VmOracle::foldCallSiteTarget(Graph& graph, Node* callSite) {
  Node* target = read(graph, objectOf(callSite), offsets.CallSite_target, MemoryType::HeapRef, true);
  if (target == nullptr || !speculates) return nullptr;
  assumptions.push_back({.kind = Assumption::Kind::CallSiteTarget,
                         .callSite = reinterpret_cast<Object**>(callSite->get<payload::RootSlot>()),
                         .callSiteTarget = reinterpret_cast<Object**>(target->get<payload::RootSlot>())});
  return target;
}

Node* VmOracle::foldField(Graph& graph, Node* holder, Field& field) {
  Object* object = objectOf(holder);
  if (field.isStatic() ? object != field.holder->mirror().get() : !object->klass()->isSubtypeOf(field.holder))
    return nullptr;
  if (field.holder == classes.CallSite && field.offset == offsets.CallSite_target)
    return foldCallSiteTarget(graph, holder);
  bool isFixed = isTrustedFinal(field) && (!field.isStatic() || field.holder->isInitialized());
  if ((!isFixed && !field.isStable) || std::ranges::count(unsteadyFields, keyOf(field)) != 0) return nullptr;
  // A final reference that is still null may be set later: the VM fills in some fields of a mirror late, and a
  // constructor may have leaked its object.
  bool mayBeUnset = !isFixed || (!field.isStatic() && field.type == BasicType::Reference);
  Node* value = read(graph, object, field.offset, memoryTypeOf(field.type), mayBeUnset, &field);
  if (field.isStable) markStable(value);
  return value;
}

Node* VmOracle::foldElement(Graph& graph, Object* array, const Node& load) {
  Class* klass = array->klass();
  int64_t index = unrefined(load.input(1))->asInteger();
  if (!find(array)->hasStableElements || load.access.alias != arrayAlias(klass->elementType) ||
      load.access.scale != 1 << klass->elementShift || index < 0 || index >= array->length()) {
    return nullptr;
  }
  Node* value = read(graph, array, load.access.offset + index * load.access.scale, load.access.type, true);
  if (klass->kind == ClassKind::ReferenceArray && klass->element->isArray()) markStable(value);
  return value;
}

// Only what follows from the class's fingerprint is folded. Its hash table of supertypes depends on their addresses.
Node* VmOracle::foldInClass(Graph& graph, Class& klass, const Node& load) {
  auto offset = static_cast<size_t>(load.access.offset);
  if (size_t depth = (offset - offsetof(Class, display)) / sizeof(Low<Class>); depth < Class::kDisplaySize)
    return graph.address(klass.display[depth].get());
  switch (offset) {
    case offsetof(Class, super): return graph.address(klass.super);
    case offsetof(Class, element): return graph.address(klass.element.get());
    case offsetof(Class, mirrorSlot): return graph.address(klass.mirrorSlot.get());
    case offsetof(Class, kind):
    case offsetof(Class, displayOffset):
    case offsetof(Class, hasFinalizer):
    case offsetof(Class, isHidden):
    case offsetof(Class, flags):
    case offsetof(Class, modifiers):
      return graph.constant(load.type, readBits(reinterpret_cast<char*>(&klass) + offset, load.access.type));
    default: return nullptr;
  }
}

Node* VmOracle::foldLoad(Graph& graph, const Node& load) {
  Node* base = unrefined(load.input(0));
  const Access& access = load.access;
  bool hasIndex = !unrefined(load.input(1))->isConst(0);
  if (base->isAddress() && access.alias == kAliasImmutable && !hasIndex) {
    if (base->refType.klass != nullptr) return foldInClass(graph, *base->refType.klass, load);
    if (access.type != MemoryType::RawRef) return nullptr;
    RunningScope running(self_);
    return constantIn(graph, base->asPointer<Object*>());
  }
  if (base->op != Op::Object || access.alias == kAliasAny || access.alias == kAliasVm) return nullptr;

  RunningScope running(self_);
  Object* object = objectOf(base);
  if (access.alias >= kAliasFirstField) return foldField(graph, base, fieldOf(access.alias));
  if (access.alias != kAliasImmutable) return foldElement(graph, object, load);
  if (isArrayLength(&load))
    return object->klass()->isArray() ? read(graph, object, access.offset, access.type, false) : nullptr;
  return object->klass() == classes.Class && access.offset == mirrorClassOffset ? graph.address(classOfMirror(object))
                                                                                : nullptr;
}

}  // namespace moka::jit
