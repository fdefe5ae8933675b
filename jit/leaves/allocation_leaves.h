// Leaves that make an object whose class is known only at run time. Each takes it from the thread's allocation buffer.
// It returns null if the object does not fit, or needs more work such as registering a finalizer. The caller then calls
// the library's method.
#pragma once

#include "runtime/object/class.h"

namespace moka::jit::leaves {

// Unsafe.allocateInstance.
Object* tryNewInstance(Thread* self, Class* klass);
// Array.newInstance, with a length that is not negative.
Object* tryNewArray(Thread* self, Class* element, int32_t length);
// Object.clone, for an object that is no array.
Object* tryClone(Thread* self, Object* original);

}  // namespace moka::jit::leaves
