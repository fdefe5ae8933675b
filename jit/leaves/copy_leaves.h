// Copying arrays and objects, as leaves of compiled code.
#pragma once

#include "runtime/base/basic_type.h"
#include "runtime/object/object.h"

namespace moka {
class Thread;
}

namespace moka::jit::leaves {

// Checks everything, null too. Returns 0 if System.arraycopy must throw; what it has copied by then, that would copy
// too.
using ArrayCopy = int32_t (*)(Object* source, int32_t from, Object* destination, int32_t to, int32_t length);
int32_t arraycopy(Object* source, int32_t from, Object* destination, int32_t to, int32_t length);
// For two arrays that are known to have this primitive element type.
ArrayCopy arraycopyOf(BasicType element);

// Writes every element of a new array of the source's class: the source's from `from` on, and then zeros.
using FillWithCopy = void (*)(Object* source, int32_t from, Object* fresh);
FillWithCopy fillWithCopyOf(BasicType element);

// Unsafe.copyMemory: a null object makes its offset an absolute address.
void copyMemory(Object* source, int64_t from, Object* destination, int64_t to, int64_t bytes);

// Null if Object.clone has more to do than copy the object into the thread's buffer.
Object* clone(Thread* self, Object* original);

}  // namespace moka::jit::leaves
