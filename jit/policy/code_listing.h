// Shows installed code: to perf under -XX:+PerfMap, and to the user under -XX:+PrintAssembly.
#pragma once

#include "runtime/code/compiled_method.h"

namespace moka::jit {

void listCode(const CompiledMethod& code);

}  // namespace moka::jit
