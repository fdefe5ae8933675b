// Linking, fields, arrays, allocation and locks.
#include <algorithm>

#include "jit/frontend/method_parser.h"
#include "jit/frontend/runtime_support.h"
#include "jit/ir/value_facts.h"
#include "jit/opt/vm_layout.h"
#include "runtime/classfile/constant_pool.h"
#include "runtime/object/box_cache.h"
#include "runtime/object/well_known.h"
#include "runtime/thread/thread.h"

namespace moka::jit {
namespace {

constexpr int kMostInlineRows = 4;

Node* loadFromSite(Builder& b, Node* site, MemoryType type, size_t offset) {
  return b.load(vmStateAt(type, offset), site);
}

bool isFresh(Node* object) { return unrefined(object)->op == Op::New; }

}  // namespace

Site* MethodParser::linkedSite() {
  Site& site = siteAt(method_, bci_);
  if (site.state != SiteState::Ready) {
    HandleScope scope(compilation_.self);
    if (!linkSite(compilation_.self, method_, bci_)) return nullptr;
  }
  if (site.state == SiteState::Ready || site.klass->isInitialized()) return &site;
  // Only the thread that initialises a class can be in one of its static methods before that is done.
  if (site.klass == compilation_.method.holder && compilation_.method.isStatic()) return &site;
  if (compilation_.usesProfile() && site.klass->state == ClassState::Linked && !hasFailed(TrapReason::Unresolved)) {
    return nullptr;
  }
  Node* klass = graph_.address(site.klass);
  Access state = vmStateAt(MemoryType::U8, offsetof(Class, state));
  state.ordering = Ordering::Ordered;
  b_.unless({Cond::Eq, b_.load(state, klass), graph_.i32(static_cast<int>(ClassState::Initialized))},
            [&] { callRuntime(stubs::initializeClass(), Type::Void, {klass}); });
  return &site;
}

Node* MethodParser::linkLate() {
  if (compilation_.usesProfile() && !hasFailed(TrapReason::Unresolved)) trap(TrapReason::Unresolved);
  return callRuntime(compilation_.feedback.linkStub(), Type::I64, {graph_.address(&method_), graph_.i32(bci_)});
}

Node* MethodParser::siteClass() {
  if (Site* site = linkedSite()) return graph_.address(site->klass);
  return loadFromSite(b_, linkLate(), MemoryType::U32, offsetof(Site, klass));
}

void MethodParser::parseField(const Instruction& instruction) {
  Bytecode opcode = instruction.opcode();
  bool isStatic = opcode == Bytecode::getstatic || opcode == Bytecode::putstatic;
  Node* value = opcode == Bytecode::putstatic || opcode == Bytecode::putfield ? popValue() : nullptr;
  Node* object = isStatic ? nullptr : popValue();
  BasicType type = basicTypeOf(method_.holder->pool->memberDescriptor(instruction.poolIndex())[0]);
  if (value != nullptr && type == BasicType::Boolean) value = narrow(type, value);

  Site* site = linkedSite();
  if (site == nullptr) return parseUnlinkedField(type, object, value, isStatic);
  Field& field = *site->field;
  object = isStatic ? oracle_.constantIn(graph_, field.holder->mirrorSlot) : nullCheck(object);
  if (value == nullptr) return push(loadField(object, field));
  storeField(object, field, value);
}

// Nothing is known of the field, so it is taken to be volatile.
void MethodParser::parseUnlinkedField(BasicType type, Node* object, Node* value, bool isStatic) {
  Node* site = linkLate();
  object = isStatic ? b_.callLeaf(leaf(rootOf), Type::Ref, {site}, kAliasVm) : nullCheck(object);
  Node* offset = loadFromSite(b_, site, MemoryType::I32, offsetof(Site, offset));
  Access access{.type = memoryTypeOf(type), .ordering = Ordering::Ordered};
  if (value == nullptr) return push(b_.load(access, object, offset));
  b_.store(access, object, offset, value);
  b_.fence(FenceKind::Full);
}

Node* MethodParser::loadField(Node* object, Field& field) {
  if (isFresh(object)) {
    for (const ParseContext::Captured& captured : context_.captured) {
      if (captured.object == unrefined(object) && captured.field == &field) return captured.value;
    }
  }
  return b_.load(oracle_.accessTo(&field), object, nullptr, oracle_.declaredType(field.holder, field.descriptor));
}

void MethodParser::storeField(Node* object, Field& field, Node* value) {
  b_.store(oracle_.accessTo(&field), object, nullptr, value);
  if (field.isVolatile()) b_.fence(FenceKind::Full);
  if (!field.isFinal() && !field.isStable) return;
  setsFinalField_ |= method_.isConstructor();
  if (!isFresh(object) || !VmOracle::isTrustedFinal(field)) return;
  // A store in the allocation's own block comes before every later use of the object.
  Node* fresh = unrefined(object);
  std::erase_if(context_.captured,
                [&](const auto& captured) { return captured.object == fresh && captured.field == &field; });
  if (fresh->block == b_.block) context_.captured.push_back({fresh, &field, narrow(field.type, value)});
}

Node* MethodParser::checkIndex(Node* array, Node* index) {
  Node* length = loadLength(b_, array);
  return b_.refine(index, require({Cond::Below, index, length}, TrapReason::BoundsCheck, stubs::indexOutOfBounds(),
                                  {index, length}));
}

void MethodParser::parseArrayLoad(BasicType element) {
  Node* index = popValue();
  Node* array = nullCheck(popValue());
  index = checkIndex(array, index);
  RefType type;
  if (Class* klass = array->refType.klass; klass != nullptr && element == BasicType::Reference) {
    type = oracle_.declaredType(oracle_.elementClass(klass));
  }
  push(b_.load(elementAccess(element), array, index, type));
}

void MethodParser::parseArrayStore(BasicType element) {
  Node* value = popValue();
  Node* index = popValue();
  Node* array = nullCheck(popValue());
  index = checkIndex(array, index);
  if (element == BasicType::Reference) checkArrayStore(array, value);
  if (element == BasicType::Byte && !rangeOf(value).isWithin({0, 1})) {
    Condition holdsBooleans{Cond::Eq, loadClassOf(b_, array),
                            graph_.address(classes.primitiveArray(BasicType::Boolean))};
    value = b_.binary(Op::And, value, b_.select(holdsBooleans, graph_.i32(1), graph_.i32(-1)));
  }
  b_.store(elementAccess(element), array, index, value);
}

void MethodParser::checkArrayStore(Node* array, Node* value) {
  Node* source = unrefined(value);
  bool isFromSameArray = source->op == Op::Load && source->access.alias == arrayAlias(BasicType::Reference) &&
                         unrefined(source->input(0)) == unrefined(array);
  if (source->isNull() || isFromSameArray) return;

  // Most arrays are of exactly the class that they are declared as.
  Class* declared = array->refType.klass;
  if (compilation_.usesProfile() && !array->refType.exact && declared != nullptr &&
      oracle_.elementClass(declared) != nullptr && !declared->element->isAbstract() &&
      !hasFailed(TrapReason::UnexpectedClass)) {
    array = speculateOnClass(array, declared);
  }
  auto requireStorable = [&](Node* test) {
    require({Cond::Ne, test, graph_.i32(0)}, TrapReason::StoreCheck, stubs::arrayStore(), {value});
  };
  if (array->refType.exact) {
    Class* element = oracle_.elementClass(array->refType.klass);
    if (element != nullptr && element != classes.Object) requireStorable(b_.instanceOf(value, element, true));
    return;
  }
  Node* element = loadLow(b_, loadClassOf(b_, array), offsetof(Class, element));
  Block* isNull = b_.continueIf({Cond::Ne, value, graph_.null()}, 0.9F);
  Node* klass = loadClassOf(b_, b_.pin(value, {nullptr, false, true}));
  Block* isSame = b_.continueIf({Cond::Ne, klass, element}, 0.5F);
  requireStorable(b_.add(Op::IsSubtype, Type::I32, {klass, element}));
  b_.merge({{isNull}, {isSame}, {b_.block}});
}

Node* MethodParser::newInstance(Class* klass) {
  Node* object;
  if (klass->hasFinalizer) {
    object = callRuntime(stubs::newInstance(), Type::Ref, {graph_.address(klass)});
  } else {
    object = b_.add(Op::New, Type::Ref);
    object->state = stateBefore();
    object->onException = onRareException();
  }
  object->refType = {klass, true, true};
  context_.hasAllocations = true;
  return object;
}

Node* MethodParser::newBox(Class* klass, Node* value) {
  BoxCache cache = compilation_.tier().optimizes && klass->isInitialized() ? BoxCache::of(klass) : BoxCache();
  if (cache.boxes == nullptr) return nullptr;
  Node* box = b_.add(Op::Box, Type::Ref, {value, oracle_.constantFor(graph_, cache.boxes)});
  box->set<payload::LowestCached>(cache.lowest);
  box->access = oracle_.accessTo(klass->findField("value"));
  box->state = stateBefore();
  box->onException = onRareException();
  box->refType = {klass, true, true};
  context_.hasAllocations = true;
  return box;
}

Node* MethodParser::newArray(Node* klass, BasicType element, Node* length) {
  Node* array = b_.add(Op::NewArray, Type::Ref, {klass, length});
  array->access.type = memoryTypeOf(element);
  array->state = stateBefore();
  array->onException = onRareException();
  array->refType = {klass->isConst() ? classIn(klass) : nullptr, klass->isConst(), true};
  context_.hasAllocations = true;
  return array;
}

void MethodParser::parseNew() {
  Node* klass = siteClass();
  if (klass->isConst()) return push(newInstance(classIn(klass)));
  Node* object = callRuntime(stubs::newInstance(), Type::Ref, {klass});
  object->refType.nonNull = true;
  push(object);
}

void MethodParser::parseNewArray(Node* klass, BasicType element) {
  Node* length = popValue();
  require({Cond::Ge, length, graph_.i32(0)}, TrapReason::BoundsCheck, stubs::negativeArraySize(), {length});
  push(newArray(klass, element, length));
}

void MethodParser::parseSmallMatrix(Class* klass) {
  Node* rowLength = popValue();
  Node* rowCount = popValue();
  require({Cond::Ge, rowLength, graph_.i32(0)}, TrapReason::BoundsCheck, stubs::negativeArraySize(), {rowLength});
  Node* matrix = newArray(graph_.address(klass), BasicType::Reference, rowCount);
  for (int i = 0; i < rowCount->asInteger(); i++) {
    Node* row = newArray(graph_.address(klass->element), klass->element->elementType, rowLength);
    b_.store(elementAccess(BasicType::Reference), matrix, graph_.i32(i), row);
  }
  push(matrix);
}

void MethodParser::parseMultiArray(int dimensions) {
  Node* klass = siteClass();
  Node* rowCount = slots_.values[method_.maxLocals + slots_.depth - dimensions];
  if (dimensions == 2 && klass->isConst() && compilation_.tier().optimizes && rowCount->isConst() &&
      rowCount->asInteger() > 0 && rowCount->asInteger() <= kMostInlineRows) {
    return parseSmallMatrix(classIn(klass));
  }
  Node* lengths =
      newArray(graph_.address(classes.primitiveArray(BasicType::Int)), BasicType::Int, graph_.i32(dimensions));
  for (int i = dimensions; i-- > 0;) b_.store(elementAccess(BasicType::Int), lengths, graph_.i32(i), popValue());
  Node* array = callRuntime(stubs::newMultiArray(), Type::Ref, {klass, lengths});
  array->refType = {klass->isConst() ? classIn(klass) : nullptr, klass->isConst(), true};
  push(array);
}

void MethodParser::lock(Node* object, int resumeBci) {
  if (!b_.isReachable()) return;
  slots_.locks.push_back(object);
  b_.add(Op::MonitorEnter, Type::Void, {object})->state = makeState(resumeBci, slots_.depth, false);
}

// Locks that are not released in order are the interpreter's.
void MethodParser::parseMonitorExit() {
  Node* object = popValue();
  if (slots_.locks.size() <= (method_.isSynchronized() ? 1 : 0)) return trap(TrapReason::Unsupported);
  speculate({Cond::Eq, object, slots_.locks.back()}, TrapReason::Unsupported);
  b_.add(Op::MonitorExit, Type::Void, {slots_.locks.back()});
  slots_.locks.pop_back();
}

void MethodParser::unlockMethod() {
  if (!method_.isSynchronized()) return;
  b_.add(Op::MonitorExit, Type::Void, {slots_.locks.back()});
  slots_.locks.pop_back();
}

}  // namespace moka::jit
