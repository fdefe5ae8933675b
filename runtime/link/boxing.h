// Primitive values as objects, for reflection and method handles.
#pragma once

#include "runtime/base/result.h"
#include "runtime/object/class.h"

namespace moka {

// A new box, outside the caches of valueOf(). A reference stays as it is.
Result<Handle> box(Thread& self, BasicType type, Value value);
// The primitive type that instances of a class box, or Reference if it is no box.
BasicType boxedType(const Class* klass);

}  // namespace moka
