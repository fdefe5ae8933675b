// Tells the JDK of each new object that has a finalizer.
#pragma once

#include "runtime/base/result.h"
#include "runtime/object/handle.h"

namespace moka {

class Thread;

// The body of Object.<init>: only an object that gets so far, or a clone, is ever finalized (JLS 12.6.1).
Result<void> registerIfFinalizable(Thread& self, Handle object);

// A shallow copy, whether or not the class is Cloneable.
Result<Handle> cloneObject(Thread& self, Handle original);

}  // namespace moka
