// Intrinsics for the basic methods of objects, classes, boxes and references.
#include <ctime>

#include "jit/frontend/intrinsics.h"
#include "jit/frontend/referents.h"
#include "jit/frontend/runtime_support.h"
#include "jit/ir/value_facts.h"
#include "jit/leaves/allocation_leaves.h"
#include "jit/opt/vm_layout.h"
#include "runtime/heap/allocation.h"
#include "runtime/object/well_known.h"
#include "runtime/thread/identity_hash.h"
#include "runtime/thread/thread.h"

namespace moka::jit {
namespace {

using Expansion = Intrinsic::Expansion;

constexpr RefType kNonNull{nullptr, false, true};

Expansion getClass(Intrinsic& call) { return loadMirrorOf(call.b, loadClassOf(call.b, call[0])); }

// Object.<init> does nothing unless the object has a finalizer, which it must register.
Expansion constructObject(Intrinsic& call) {
  const RefType& type = call[0]->refType;
  if (type.klass != nullptr && type.klass->hasFinalizer) return std::nullopt;
  if (type.exact) return nullptr;
  Node* flag = call.b.load(immutableAt(MemoryType::U8, offsetof(Class, hasFinalizer)), loadClassOf(call.b, call[0]));
  Condition hasNone{Cond::Eq, flag, call.graph.i32(0)};
  if (!call.canTrap()) return call.orElseCall(nullptr, {call.b.continueIf(hasNone, 0.99F)});
  call.expect(hasNone);
  return nullptr;
}

int32_t assignHash(Thread* self, Object* object) { return identityHash(*self, object); }

Expansion identityHashCode(Intrinsic& call) {
  Builder& b = call.b;
  Block* isNull = b.continueIf({Cond::Ne, call[0], call.graph.null()}, 0.99F);
  Block* unhashed;
  Node* hash = loadIdentityHash(b, call[0], unhashed);
  Block* hashed = std::exchange(b.block, unhashed);
  Node* assigned = b.callLeaf(leaf(assignHash), Type::I32, {call.graph.thread(), call[0]}, kAliasVm);
  return b.merge({{isNull, call.graph.i32(0)}, {hashed, hash}, {b.block, assigned}});
}

template <clockid_t kClock, int64_t kNanosPerUnit>
int64_t readClock() {
  timespec now;
  clock_gettime(kClock, &now);
  return (now.tv_sec * 1'000'000'000 + now.tv_nsec) / kNanosPerUnit;
}

template <clockid_t kClock, int64_t kNanosPerUnit>
Expansion clock(Intrinsic& call) {
  return call.b.callLeaf(leaf(readClock<kClock, kNanosPerUnit>), Type::I64, {}, kAliasAny);
}

Expansion isInstanceOfMirror(Intrinsic& call) {
  Builder& b = call.b;
  Node* klass = classInMirror(b, call[0]);
  if (klass->isAddress()) {
    return classIn(klass)->isPrimitive() ? call.graph.i32(0) : b.instanceOf(call[1], classIn(klass), false);
  }
  Block* isNull = b.continueIf({Cond::Ne, call[1], call.graph.null()}, 0.9F);
  Node* outcome = b.add(Op::IsSubtype, Type::I32, {loadClassOf(b, b.pin(call[1], kNonNull)), klass});
  return b.merge({{isNull, call.graph.i32(0)}, {b.block, outcome}});
}

Expansion cast(Intrinsic& call) {
  Node* klass = classInMirror(call.b, call[0]);
  if (!klass->isAddress() || classIn(klass)->isPrimitive() || call[1]->isNull()) return std::nullopt;
  if (classIn(klass) == classes.Object || isInstance(call.oracle, call[1]->refType, classIn(klass)) == true)
    return call[1];
  if (!call.canTrap()) return std::nullopt;
  Node* proof = call.expect({Cond::Ne, call.b.instanceOf(call[1], classIn(klass), true), call.graph.i32(0)});
  return call.b.refine(call[1], proof, {classIn(klass), false, false});
}

Expansion isAssignableFrom(Intrinsic& call) {
  if (!call.canTrap()) return std::nullopt;
  Node* sub = classInMirror(call.b, call.expectNonNull(call[1]));
  Node* super = classInMirror(call.b, call[0]);
  return call.b.add(Op::IsSubtype, Type::I32, {sub, super});
}

template <ClassKind kFirst, ClassKind kLast>
Expansion hasKind(Intrinsic& call) {
  Node* kind = loadClassKind(call.b, classInMirror(call.b, call[0]));
  return call.b.compare({Cond::BelowEq, call.b.binary(Op::Sub, kind, static_cast<int>(kFirst)),
                         call.graph.i32(static_cast<int>(kLast) - static_cast<int>(kFirst))});
}

Expansion isInterface(Intrinsic& call) {
  Node* flags = call.b.load(immutableAt(MemoryType::U16, offsetof(Class, flags)), classInMirror(call.b, call[0]));
  return call.b.compare({Cond::Ne, call.b.binary(Op::And, flags, access::kInterface), call.graph.i32(0)});
}

Expansion isHidden(Intrinsic& call) {
  return call.b.load(immutableAt(MemoryType::U8, offsetof(Class, isHidden)), classInMirror(call.b, call[0]));
}

Expansion newArray(Intrinsic& call) {
  Builder& b = call.b;
  Block* isNull = b.continueIf({Cond::Ne, call[0], call.graph.null()}, 1);
  Node* element = classInMirror(b, b.pin(call[0], kNonNull));
  Block* isNegative = b.continueIf({Cond::Ge, call[1], call.graph.i32(0)}, 1);
  if (Class* klass = element->isAddress() ? classIn(element)->arrayClass.get() : nullptr) {
    return call.orElseCall(call.newArray(call.graph.address(klass), klass->elementType, call[1]), {isNull, isNegative});
  }
  Node* kind = loadClassKind(b, element);
  Block* isPrimitive = b.continueIf({Cond::Ne, kind, call.graph.i32(static_cast<int>(ClassKind::Primitive))}, 0.99F);
  Node* klass = b.load(vmStateAt(MemoryType::U32, offsetof(Class, arrayClass)), element);
  Block* isUnmade = b.continueIf({Cond::Ne, klass, call.graph.i64(0)}, 1);
  Arrival ofReferences{nullptr, call.newArray(klass, BasicType::Reference, call[1])};
  ofReferences.block = std::exchange(b.block, isPrimitive);
  Node* ofPrimitives =
      b.callLeaf(leaf(leaves::tryNewArray), Type::Ref, {call.graph.thread(), element, call[1]}, kAliasVm);
  Block* hasNoRoom = b.continueIf({Cond::Ne, ofPrimitives, call.graph.null()}, 0.99F);
  return call.orElseCall(b.merge({ofReferences, {b.block, ofPrimitives}}), {isNull, isNegative, isUnmade, hasNoRoom});
}

Expansion refersTo(Intrinsic& call) {
  Access referent{.type = MemoryType::HeapRef, .ordering = Ordering::Ordered, .offset = offsets.Reference_referent};
  return call.b.compare({Cond::Eq, checkedForComparing(call.b, call.b.load(referent, call[0]), call[0]), call[1]});
}

// Keeps the object alive until here, by storing it in a scratch field of the thread.
Expansion reachabilityFence(Intrinsic& call) {
  if (unrefined(call[0])->has(kFloating)) return nullptr;
  call.b.store(vmStateAt(MemoryType::RawRef, offsetof(Thread, scratch)), call.graph.thread(), nullptr, call[0]);
  return nullptr;
}

Expansion valueOf(Intrinsic& call) {
  Node* box = call.newBox(call.method.holder, call[0]);
  return box != nullptr ? Expansion(box) : std::nullopt;
}

Expansion isCompileConstant(Intrinsic& call) { return call.graph.i32(unrefined(call[0])->op == Op::Object); }

// All handles from guardWithTest() share their bytecode and its profile, so the JDK counts the outcomes of each one's
// test in an array of its own. Where that array is a constant, its counts guide the branch and need no more updates.
Expansion profileBoolean(Intrinsic& call) {
  Object* counts = call.oracle.objectOf(unrefined(call[1]));
  if (counts == nullptr || call.graph.tier().gathersProfile) return std::nullopt;
  return call.withOwnCounts(call[0], counts->elements<int32_t>()[0], counts->elements<int32_t>()[1]);
}

Expansion checkIndex(Intrinsic& call) {
  if (!call.canTrap()) return std::nullopt;
  call.expect({Cond::Ge, call[1], call.graph.constant(call[1]->type, 0)});
  call.expect({Cond::Below, call[0], call[1]});
  return call.method.returnType == BasicType::Void ? nullptr : call[0];
}

constexpr Intrinsic::Row kRows[] = {
    {"java/lang/Object", "<init>", "", constructObject},
    {"java/lang/Object", "getClass", "", getClass},
    {"java/lang/Object", "hashCode", "", identityHashCode},
    {"java/lang/System", "identityHashCode", "", identityHashCode},
    {"java/lang/System", "nanoTime", "", clock<CLOCK_MONOTONIC, 1>},
    {"java/lang/System", "currentTimeMillis", "", clock<CLOCK_REALTIME, 1'000'000>},
    {"java/lang/Thread", "ensureMaterializedForStackWalk", "", reachabilityFence},
    {"java/lang/Class", "isInstance", "", isInstanceOfMirror},
    {"java/lang/Class", "cast", "", cast},
    {"java/lang/Class", "isAssignableFrom", "", isAssignableFrom},
    {"java/lang/Class", "isArray", "", hasKind<ClassKind::ReferenceArray, ClassKind::PrimitiveArray>},
    {"java/lang/Class", "isPrimitive", "", hasKind<ClassKind::Primitive, ClassKind::Primitive>},
    {"java/lang/Class", "isInterface", "", isInterface},
    {"java/lang/Class", "isHidden", "", isHidden},
    {"java/lang/Character", "valueOf", "(C)Ljava/lang/Character;", valueOf},
    {"java/lang/Short", "valueOf", "(S)Ljava/lang/Short;", valueOf},
    {"java/lang/Integer", "valueOf", "(I)Ljava/lang/Integer;", valueOf},
    {"java/lang/Long", "valueOf", "(J)Ljava/lang/Long;", valueOf},
    {"java/lang/reflect/Array", "newArray", "", newArray},
    {"java/lang/ref/Reference", "refersTo0", "", refersTo},
    {"java/lang/ref/Reference", "reachabilityFence", "", reachabilityFence},
    {"java/security/AccessController", "ensureMaterializedForStackWalk", "", reachabilityFence},
    {"java/lang/invoke/MethodHandleImpl", "isCompileConstant", "", isCompileConstant},
    {"java/lang/invoke/MethodHandleImpl", "profileBoolean", "", profileBoolean},
    {"jdk/internal/util/Preconditions", "checkIndex", "", checkIndex},
    {"java/lang/String", "checkIndex", "(II)V", checkIndex},
};

}  // namespace

Node* loadIdentityHash(Builder& b, Node* object, Block*& unhashed) {
  Node* stored = b.binary(Op::UShr, b.load(vmStateAt(MemoryType::I32, Object::kMarkOffset), object), mark::kHashShift);
  Condition isHash = {Cond::Ne, stored, b.graph.i32(0)};
  if (flags::UseBiasedLocking)
    isHash = {Cond::Below, b.binary(Op::Sub, stored, 1), b.graph.i32(mark::kFirstTicket - 1)};
  unhashed = b.continueIf(isHash, 0.99F);
  return b.binary(Op::And, b.binary(Op::Mul, stored, hashSpread()), INT32_MAX);
}

std::span<const Intrinsic::Row> objectIntrinsics() { return kRows; }

}  // namespace moka::jit
