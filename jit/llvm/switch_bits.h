// Turns a switch that only tests membership in a small set into a test of one bit in a mask.
//
// LLVM gathers a test such as `c == 'a' || c == 'e'` into a switch, which always ends as a jump. A bit test can become
// a conditional move instead, which is never mispredicted.
#pragma once

#include <llvm/IR/Module.h>

namespace moka::jit::top_tier {

// Rewrites each switch whose cases have one target and lie within 64 of each other. Returns whether there was one.
bool testSwitchesAsBits(llvm::Module& module);

}  // namespace moka::jit::top_tier
