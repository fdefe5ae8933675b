// Intrinsics for the queries that reflection makes on every call, such as the caller's class and access flags.
#include "jit/frontend/intrinsics.h"
#include "jit/frontend/runtime_support.h"
#include "jit/opt/vm_layout.h"
#include "runtime/library/callers.h"
#include "runtime/object/well_known.h"

namespace moka::jit {
namespace {

using Expansion = Intrinsic::Expansion;

// The caller's class is a constant if the method that asks has been inlined into that caller.
Expansion getCallerClass(Intrinsic& call) {
  if (!call.enclosingMethod(0)->has(Trait::CallerSensitive)) return std::nullopt;
  for (int depth = 1; Method* caller = call.enclosingMethod(depth); depth++) {
    if (!library::onlyForwards(*caller)) return call.oracle.constantIn(call.graph, caller->holder->mirrorSlot);
  }
  return std::nullopt;
}

// A value that is 0 or 1 for an array class, and larger as an unsigned number for any other.
Node* arrayKindIndex(Builder& b, Node* klass) {
  static_assert(static_cast<int>(ClassKind::PrimitiveArray) == static_cast<int>(ClassKind::ReferenceArray) + 1);
  return b.binary(Op::Sub, loadClassKind(b, klass), static_cast<int>(ClassKind::ReferenceArray));
}

Expansion getClassAccessFlags(Intrinsic& call) {
  if (!call.canTrap()) return std::nullopt;
  Node* klass = classInMirror(call.b, call.expectNonNull(call[0]));
  call.expect({Cond::Below, call.graph.i32(1), arrayKindIndex(call.b, klass)});
  return call.b.load(immutableAt(MemoryType::U16, offsetof(Class, flags)), klass);
}

Expansion getModifiers(Intrinsic& call) {
  Node* klass = classInMirror(call.b, call[0]);
  return call.b.load(immutableAt(MemoryType::U16, offsetof(Class, modifiers)), klass);
}

Expansion getSuperclass(Intrinsic& call) {
  Builder& b = call.b;
  Node* klass = classInMirror(b, call[0]);
  Node* flags = b.load(immutableAt(MemoryType::U16, offsetof(Class, flags)), klass);
  Block* isInterface = b.continueIf({Cond::Eq, b.binary(Op::And, flags, access::kInterface), call.graph.i32(0)}, 0.9F);
  Node* super = b.load(immutableAt(MemoryType::I64, offsetof(Class, super)), klass);
  Block* hasNone = b.continueIf({Cond::Ne, super, call.graph.i64(0)}, 0.8F);
  Node* mirror = b.isReachable() ? loadMirrorOf(b, super->isAddress() ? super : b.pin(super)) : call.graph.null();
  return b.merge({{isInterface, call.graph.null()}, {hasNone, call.graph.null()}, {b.block, mirror}});
}

Expansion getLength(Intrinsic& call) {
  if (!call.canTrap()) return std::nullopt;
  Builder& b = call.b;
  Node* array = call.expectNonNull(call[0]);
  Node* kindIndex = arrayKindIndex(b, loadClassOf(b, array));
  return loadLength(b, b.refine(array, call.expect({Cond::BelowEq, kindIndex, call.graph.i32(1)})));
}

constexpr Intrinsic::Row kRows[] = {
    {"jdk/internal/reflect/Reflection", "getCallerClass", "", getCallerClass},
    {"jdk/internal/reflect/Reflection", "getClassAccessFlags", "", getClassAccessFlags},
    {"java/lang/Class", "getModifiers", "", getModifiers},
    {"java/lang/Class", "getSuperclass", "", getSuperclass},
    {"java/lang/reflect/Array", "getLength", "", getLength},
};

}  // namespace

Node* classInMirror(Builder& b, Node* mirror) {
  return b.load(immutableAt(MemoryType::I64, mirrorClassOffset), mirror);
}

Node* loadMirrorOf(Builder& b, Node* klass) {
  Node* slot = loadLow(b, klass, offsetof(Class, mirrorSlot));
  return b.load(immutableAt(MemoryType::RawRef, 0), slot, nullptr, {classes.Class, true, true});
}

Node* loadClassKind(Builder& b, Node* klass) {
  return b.load(immutableAt(MemoryType::U8, offsetof(Class, kind)), klass);
}

std::span<const Intrinsic::Row> reflectionIntrinsics() { return kRows; }

}  // namespace moka::jit
