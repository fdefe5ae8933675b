// Turns a compiled frame back into interpreted frames.
#pragma once

namespace moka::jit {

// Generates the stub that a frame's return address is replaced by when it is to be deoptimised. The interpreter must
// exist already.
void initializeDeoptimizer();

}  // namespace moka::jit
