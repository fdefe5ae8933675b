// Tells the JDK of each new object that has a finalizer.
#pragma once

#include "runtime/base/result.h"
#include "runtime/object/handle.h"

namespace moka {

// False with --finalization=disabled. No class then counts as having a finalizer.
inline bool isFinalizationEnabled = true;

class Thread;

// Registers the object with java.lang.ref.Finalizer if its class has a finalizer. This is the body of Object.<init>,
// because only an object whose construction gets that far, or a clone, is finalized (JLS 12.6.1).
Result<void> registerIfFinalizable(Thread& self, Handle object);

// Makes a shallow copy, and registers it for finalization if needed. It does not check that the class is Cloneable.
Result<Handle> cloneObject(Thread& self, Handle original);

}  // namespace moka
