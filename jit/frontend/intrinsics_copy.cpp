// Intrinsics that copy arrays and objects.
#include <algorithm>

#include "jit/frontend/intrinsics.h"
#include "jit/frontend/runtime_support.h"
#include "jit/ir/value_facts.h"
#include "jit/leaves/allocation_leaves.h"
#include "jit/leaves/copy_leaves.h"
#include "jit/opt/vm_layout.h"
#include "runtime/code/assumptions.h"
#include "runtime/object/well_known.h"

namespace moka::jit {
namespace {

using Expansion = Intrinsic::Expansion;

// Up to these sizes a copy is made of single loads and stores, which cost less than a call and which escape analysis
// can see through.
constexpr int64_t kMostElementsInline = 8;
constexpr size_t kMostFieldsInline = 16;

// All elements are read before any is written, since the ranges may overlap.
void copyElementsInline(Intrinsic& call, BasicType element, int64_t count) {
  Builder& b = call.b;
  Node* source = call.expectNonNull(call[0]);
  Node* destination = call.expectNonNull(call[2]);
  for (auto [array, start] : {std::pair(source, call[1]), std::pair(destination, call[3])}) {
    call.expect({Cond::Ge, start, call.graph.i32(0)});
    call.expect({Cond::Le, start, b.binary(Op::Sub, loadLength(b, array), count)});
  }
  auto indexAt = [&](Node* start, int64_t i) { return b.pin(b.binary(Op::Add, start, i)); };
  std::vector<Node*> values;
  for (int64_t i = 0; i < count; i++) values.push_back(b.load(elementAccess(element), source, indexAt(call[1], i)));
  for (int64_t i = 0; i < count; i++) b.store(elementAccess(element), destination, indexAt(call[3], i), values[i]);
}

Expansion arraycopy(Intrinsic& call) {
  Alias writes = kAliasAny;
  leaves::ArrayCopy function = leaves::arraycopy;
  for (Node* array : {call[0], call[2]}) {
    Class* klass = array->refType.klass;
    if (klass != nullptr && klass->isArray()) writes = arrayAlias(klass->elementType);
  }
  Class* klass = call[0]->refType.klass;
  if (klass != nullptr && klass->kind == ClassKind::PrimitiveArray && klass == call[2]->refType.klass) {
    Node* count = unrefined(call[4]);
    if (call.graph.tier().optimizes && call.canTrap() && count->isConst() &&
        Range{1, kMostElementsInline}.contains(count->asInteger())) {
      // Booleans are read and written as bytes.
      copyElementsInline(call, klass->elementType == BasicType::Boolean ? BasicType::Byte : klass->elementType,
                         count->asInteger());
      return nullptr;
    }
    function = leaves::arraycopyOf(klass->elementType);
  }
  Node* copied = call.callLeaf(leaf(function), Type::I32, writes);
  Condition succeeded{Cond::Ne, copied, call.graph.i32(0)};
  if (!call.canTrap()) return call.orElseCall(nullptr, {call.b.continueIf(succeeded, 0.9F)});
  call.expect(succeeded);
  return nullptr;
}

// Whether a long copy must be left to the VM, which polls in between.
bool hasLongestCopy() { return heap::geometry.bytesBetweenPolls != SIZE_MAX; }

// Allocates an array of the original's class, and fills it from the original. It is not zeroed first.
Node* newCopy(Intrinsic& call, BasicType element, Node* original, Node* from, Node* length) {
  if (hasLongestCopy()) {
    auto most = static_cast<int32_t>(heap::geometry.bytesBetweenPolls / heap::sizeOf(element));
    call.expect({Cond::Le, length, call.graph.i32(most)});
  }
  Node* klass = element == BasicType::Reference ? loadClassOf(call.b, original)
                                                : call.graph.address(classes.primitiveArray(element));
  Node* copy = call.newUnclearedArray(klass, element, length);
  if (!klass->isAddress()) copy->refType = {original->refType.klass, original->refType.exact, true};
  call.b.callLeaf(leaf(leaves::fillWithCopyOf(element)), Type::Void, {original, from, copy}, arrayAlias(element));
  return copy;
}

// Arrays.copyOf and copyOfRange, except for the overloads that take a class.
Expansion copyOf(Intrinsic& call) {
  if (!call.canTrap() || call.arguments.back()->type != Type::I32) return std::nullopt;
  Builder& b = call.b;
  Node* original = call.expectNonNull(call[0]);
  Node* from = call.arguments.size() == 3 ? call[1] : call.graph.i32(0);
  Node* to = call.arguments.back();
  call.expect({Cond::BelowEq, from, loadLength(b, original)});
  call.expect({Cond::Ge, to, from});
  return newCopy(call, basicTypeOf(call.method.descriptor[2]), original, from, b.binary(Op::Sub, to, from));
}

std::vector<Field*> instanceFieldsOf(Class* klass) {
  std::vector<Field*> fields;
  for (; klass != nullptr; klass = klass->super) {
    for (Field& field : klass->fields) {
      if (!field.isStatic()) fields.push_back(&field);
    }
  }
  return fields;
}

// Clones a small object field by field. Its class must be known, or have no subclass so far, which a guard then checks.
Expansion cloneInline(Intrinsic& call) {
  Node* original = call[0];
  Class* klass = original->refType.klass;
  if (!call.graph.tier().optimizes || klass == nullptr || klass->kind != ClassKind::Instance || klass->hasFinalizer ||
      klass->isAbstract() || !klass->isInitialized() || !klass->isSubtypeOf(classes.Cloneable))
    return std::nullopt;
  std::vector<Field*> fields = instanceFieldsOf(klass);
  if (fields.size() > kMostFieldsInline) return std::nullopt;
  Builder& b = call.b;
  if (!original->refType.exact) {
    if (!call.canTrap() || uniqueConcreteSubtype(klass) != klass) return std::nullopt;
    call.expect({Cond::Eq, loadClassOf(b, original), call.graph.address(klass)});
  }
  Node* copy = call.newInstance(klass);
  for (Field* field : fields) {
    Access access = call.oracle.accessTo(field);
    b.store(access, copy, nullptr,
            b.load(access, original, nullptr, call.oracle.declaredType(field->holder, field->descriptor)));
  }
  b.add(Op::Publish, Type::Void, {copy});
  return copy;
}

Expansion clone(Intrinsic& call) {
  Builder& b = call.b;
  if (std::string_view named = call.namedClass(); named.starts_with('[')) {
    if (hasLongestCopy() && !call.canTrap()) return std::nullopt;
    return newCopy(call, basicTypeOf(named[1]), call[0], call.graph.i32(0), loadLength(b, call[0]));
  }
  if (Expansion copy = cloneInline(call)) return copy;
  Node* copy = b.callLeaf(leaf(leaves::tryClone), Type::Ref, {call.graph.thread(), call[0]}, kAliasVm);
  copy = call.orElseCall(copy, {b.continueIf({Cond::Ne, copy, call.graph.null()}, 0.99F)});
  return b.pin(copy, {call[0]->refType.klass, call[0]->refType.exact, true});
}

constexpr Intrinsic::Row kRows[] = {
    {"java/lang/System", "arraycopy", "", arraycopy},
    {"java/lang/Object", "clone", "", clone},
    {"java/util/Arrays", "copyOf", "", copyOf},
    {"java/util/Arrays", "copyOfRange", "", copyOf},
};

}  // namespace

std::span<const Intrinsic::Row> copyIntrinsics() { return kRows; }

}  // namespace moka::jit
