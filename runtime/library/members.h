// The objects of java.lang.reflect, and the conversions that reflection applies to values.
#pragma once

#include "runtime/base/result.h"
#include "runtime/object/method.h"

namespace moka::library {

// The bits of a member's flags that Java code may see.
inline constexpr uint16_t kMethodModifiers = 0x1DFF;
inline constexpr uint16_t kFieldModifiers = 0x50DF;

// A new Method or Constructor, and a new Field. Their `slot` is the member's index in its class.
Result<Handle> reflect(Thread& self, Method& method);
Result<Handle> reflect(Thread& self, Field& field);
Method* methodOf(Thread& self, Handle executable);
Field* fieldOf(Thread& self, Handle field);

// Neither reflection nor method handles may write such a field.
inline bool isTrustedFinal(const Field& field) {
  return field.isFinal() && (field.isStatic() || field.holder->isHidden || field.holder->isRecord);
}

inline bool isAssignable(const Class* from, const Class* to) {
  return from == to || (!from->isPrimitive() && !to->isPrimitive() && from->isSubtypeOf(to));
}

// An identity or widening primitive conversion (JLS 5.1.2). These throw IllegalArgumentException for any other.
Result<Value> widen(Thread& self, Value value, BasicType from, BasicType to);
Result<Value> unboxAndWiden(Thread& self, Handle box, BasicType to);

}  // namespace moka::library
