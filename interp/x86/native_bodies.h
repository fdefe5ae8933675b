// The bodies of native methods. Each expects an interpreted frame that holds the arguments, and the Method in r12.
//
// The general body calls runNativeMethod(). Two quicker ones do its usual case in generated code: one for any method,
// which calls its invoker, and one for each shape of JNI method, which calls the C function.
#pragma once

#include "interp/x86/generator.h"

namespace moka::interp {

// Emits the first quick body, and then the general one. Call the returned function once the code has its address.
std::function<void()> emitNativeBody(Generator& a);

// The method must not be both static and synchronized.
void emitJniBody(StubAssembler& a, const Method& method);

}  // namespace moka::interp
