// Copying arrays, as leaves of compiled code.
#pragma once

#include "runtime/base/basic_type.h"
#include "runtime/object/object.h"

namespace moka::jit::leaves {

// System.arraycopy, with all its checks, including those for null. Returns 0 if the method must throw. The caller then
// runs the method itself, which is safe because that copies the same elements again.
using ArrayCopy = int32_t (*)(Object* source, int32_t from, Object* destination, int32_t to, int32_t length);
int32_t arraycopy(Object* source, int32_t from, Object* destination, int32_t to, int32_t length);
// A faster version, for two arrays that are both known to have this primitive element type.
ArrayCopy arraycopyOf(BasicType element);

// Fills a new, uncleared array of the source's class with the source's elements from `from` on, and then with zeros.
using FillWithCopy = void (*)(Object* source, int32_t from, Object* fresh);
FillWithCopy fillWithCopyOf(BasicType element);

// Unsafe.copyMemory: a null object makes its offset an absolute address.
void copyMemory(Object* source, int64_t from, Object* destination, int64_t to, int64_t bytes);

}  // namespace moka::jit::leaves
