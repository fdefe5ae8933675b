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
Result<Handle> newArrayOf(Thread& self, Class* element, int32_t length);
Result<Handle> newMultiArray(Thread& self, Class* arrayClass, std::span<const int32_t> lengths);

Result<Handle> newByteArray(Thread& self, Bytes content);
Result<Handle> newMirror(Thread& self, Class* represented);

// The body of Object.<init>: only an object that gets so far, or a clone, is ever finalized (JLS 12.6.1).
Result<void> registerIfFinalizable(Thread& self, Handle object);

// A shallow copy, whether or not the class is Cloneable.
Result<Handle> cloneObject(Thread& self, Handle original);

}  // namespace moka
