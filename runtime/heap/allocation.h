// Making objects. Each function throws OutOfMemoryError when the heap is full.
#pragma once

#include <span>

#include "runtime/base/result.h"
#include "runtime/object/class.h"

namespace moka {

// Allocates an instance whose fields are zero. The class must be concrete, and initialised or being initialised.
Result<Handle> newInstance(Thread& self, Class* klass);

// These allocate zeroed arrays, and throw NegativeArraySizeException for a negative length.
Result<Handle> newArray(Thread& self, Class* arrayClass, int32_t length);
Result<Handle> newArray(Thread& self, BasicType primitive, int32_t length);
Result<Handle> newMultiArray(Thread& self, Class* arrayClass, std::span<const int32_t> lengths);

// Allocates a byte[] with a copy of `content`, which must lie outside the heap.
Result<Handle> newByteArray(Thread& self, Bytes content);
// Allocates the java.lang.Class object of a class, with room for its static fields.
Result<Handle> newMirror(Thread& self, Class* represented);

// Makes a shallow copy of an object. Unlike cloneObject(), it does not register the copy for finalization.
Result<Handle> copyObject(Thread& self, Handle original);

}  // namespace moka
