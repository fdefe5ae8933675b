// Making objects. Each function throws OutOfMemoryError when the heap is full.
#pragma once

#include <span>

#include "runtime/base/result.h"
#include "runtime/object/class.h"

namespace moka {

// The class is concrete and at least being initialised.
Result<Handle> newInstance(Thread& self, Class* klass);

// These throw NegativeArraySizeException too.
Result<Handle> newArray(Thread& self, Class* arrayClass, int32_t length);
Result<Handle> newArray(Thread& self, BasicType primitive, int32_t length);
Result<Handle> newMultiArray(Thread& self, Class* arrayClass, std::span<const int32_t> lengths);

Result<Handle> newByteArray(Thread& self, Bytes content);
Result<Handle> newMirror(Thread& self, Class* represented);

// A shallow copy, of which the finalizer is not told. See cloneObject().
Result<Handle> copyObject(Thread& self, Handle original);

}  // namespace moka
