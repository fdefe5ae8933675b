// Generates the stubs that call a native method's C function with the arguments in its frame.
#pragma once

#include "runtime/object/method.h"

namespace moka {

// Returns the stub for the method, which all methods with the same shape of signature share. The stub passes a
// reference as the address of its slot, which is a root in the native method's frame. It returns a primitive as its
// bits, and a reference as the jobject that C returned.
JniStub jniStubFor(const Method& method);

}  // namespace moka
