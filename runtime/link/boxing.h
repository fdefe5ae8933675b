// Boxes primitive values, for reflection and method handles.
#pragma once

#include "runtime/base/result.h"
#include "runtime/object/class.h"

namespace moka {

// Returns a new box for a primitive value, never one from the caches of valueOf(). A reference is returned as it is.
Result<Handle> box(Thread& self, BasicType type, Value value);
// Returns the primitive type that instances of the class hold, or Reference if it is not a box class.
BasicType boxedType(const Class* klass);

}  // namespace moka
