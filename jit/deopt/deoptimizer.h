// Turns a compiled frame back into interpreted frames.
#pragma once

#include <cstdint>

namespace moka::jit {

// Generates the stub that a frame's return address is replaced by when it is to be deoptimised. The interpreter must
// exist already.
void initializeDeoptimizer();

// How many frames have been deoptimised.
uint64_t deoptimizationCount();

}  // namespace moka::jit
