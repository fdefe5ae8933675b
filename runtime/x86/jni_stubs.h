// The step from a native method's frame to its C function.
#pragma once

#include "runtime/object/method.h"

namespace moka {

// One stub serves each shape of signature. It passes a reference as the address of its slot, which is a root of the
// native method's frame. It returns a primitive as its bits, and a reference as the jobject that C gave.
JniStub jniStubFor(const Method& method);

}  // namespace moka
