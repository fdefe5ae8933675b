// Decides what is compiled, when and at which level. docs/compilers.md has the thresholds.
#pragma once

#include <memory>

#include "runtime/base/result.h"
#include "runtime/code/tiering.h"

namespace moka::jit {

// Creates the tiering policy. Fails if a flag gives an invalid list of passes. No compiler thread starts until the
// first compilation.
Checked<std::unique_ptr<Tiering>> newPolicy();

// Compiles every path of a linked method at the top level, waits for that, and throws the code away. Fails with the
// reason if the compiler gives up. -XX:CompileTheWorld uses it.
Checked<> compileOnTrial(Thread& self, Method& method);

}  // namespace moka::jit
