// Turns a compiled frame back into interpreted frames.
#pragma once

#include <cstdint>

namespace moka::jit {

// Generates the stub that diverted returns lead to. Needs the interpreter.
void initializeDeoptimizer();

// How many frames have been deoptimised.
uint64_t deoptimizationCount();

}  // namespace moka::jit
