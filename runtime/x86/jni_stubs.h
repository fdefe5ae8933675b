// Generates the stubs that call a native method's C function with the arguments in its frame.
#pragma once

#include "runtime/object/method.h"

namespace moka {

class StubAssembler;

// Equal for methods whose parameters and results are passed alike.
std::string jniShapeOf(const Method& method);

// Emits the body of the stub below, and leaves rsp changed. It expects the JNIEnv in rdi, the receiver or class in rsi,
// the address of the first parameter's slot in r10, and the function in r11.
void emitJniCall(StubAssembler& a, const Method& method);

// Returns the stub for the method, which all methods with the same shape of signature share. The stub passes a
// reference as the address of its slot, which is a root in the native method's frame. It returns a primitive as its
// bits, and a reference as the jobject that C returned.
JniStub jniStubFor(const Method& method);

}  // namespace moka
