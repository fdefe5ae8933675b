// What the intrinsics share that address memory as Unsafe does: by an object and an offset, or by null and an address.
#pragma once

#include "jit/opt/vm_layout.h"
#include "runtime/object/well_known.h"

namespace moka::jit {

// The alias class that an access with this base stays within. Memory outside the heap counts as byte array elements, so
// that a buffer's accesses are known not to change its fields.
inline Alias reachOf(const Node* base) {
  Class* klass = base->refType.klass;
  if (base->isNull() || klass == classes.primitiveArray(BasicType::Byte)) return arrayAlias(BasicType::Byte);
  bool isPrimitiveArray = klass != nullptr && klass->kind == ClassKind::PrimitiveArray && base->refType.nonNull;
  return isPrimitiveArray ? arrayAlias(klass->elementType) : kAliasAny;
}

}  // namespace moka::jit
