// A Value of any type in the heap: in a field, in an array element or in a box.
#pragma once

#include "runtime/base/result.h"
#include "runtime/object/class.h"

namespace moka {

Value loadValue(Thread& self, Object* holder, int64_t offset, BasicType type);
void storeValue(Object* holder, int64_t offset, BasicType type, Value value);

// A new box, outside the caches of valueOf(). A reference stays as it is.
Result<Handle> box(Thread& self, BasicType type, Value value);
// The primitive type that instances of a class box, or Reference if it is no box.
BasicType boxedType(const Class* klass);

}  // namespace moka
