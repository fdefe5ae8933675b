// The objects of java.lang.reflect, and the conversions that reflection applies to values.
#pragma once

#include "runtime/base/result.h"
#include "runtime/object/method.h"

namespace moka::library {

// The bits of a member's flags that Java code may see.
inline constexpr uint16_t kMethodModifiers = 0x1DFF;
inline constexpr uint16_t kFieldModifiers = 0x50DF;

// These create the reflection object for a member: a Method or Constructor, or a Field. Its `slot` is the member's
// index in its class.
Result<Handle> reflect(Thread& self, Method& identity);
Result<Handle> reflect(Thread& self, Field& field);
// These return the member that a reflection object stands for.
Method* methodOf(Thread& self, Handle executable);
Field* fieldOf(Thread& self, Handle field);

// Whether the field is final in the strong sense that neither reflection nor a method handle may write it.
inline bool isTrustedFinal(const Field& field) {
  return field.isFinal() && (field.isStatic() || field.holder->isHidden || field.holder->isRecord);
}

inline bool isAssignable(const Class* from, const Class* to) {
  return from == to || (!from->isPrimitive() && !to->isPrimitive() && from->isSubtypeOf(to));
}

// These apply an identity or widening primitive conversion (JLS 5.1.2), and throw IllegalArgumentException if the types
// allow neither.
Result<Value> widen(Thread& self, Value value, BasicType from, BasicType to);
Result<Value> unboxAndWiden(Thread& self, Handle box, BasicType to);

}  // namespace moka::library
