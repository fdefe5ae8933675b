// Decides what is compiled, when and at which level. docs/compilers.md has the thresholds.
#pragma once

#include <memory>

#include "runtime/base/result.h"
#include "runtime/code/tiering.h"

namespace moka::jit {

// Starts no thread until the first compilation. Null, with the reason in `failure`, if a list of passes is not valid.
Checked<std::unique_ptr<Tiering>> newPolicy();

// Compiles all paths of a linked method at the top level, and throws the code away. Returns why that failed, or
// nothing.
Checked<> compileOnTrial(Thread& self, Method& method);

}  // namespace moka::jit
