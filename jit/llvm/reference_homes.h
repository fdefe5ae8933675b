// Gives each reference that lives across frequent calls one stack slot, its home, as the baseline back end does.
//
// LLVM makes a new value of each reference after each safepoint. So it reloads all of them after a call, and where
// paths join it copies them from slot to slot. A reference with a home is stored once, and loaded only where it is
// used. Each safepoint lists the homes in use among its deopt values, and the collector updates them in place.
//
// The loads are ordinary references. If one lives across a safepoint, LLVM's own relocation takes care of it.
#pragma once

#include <llvm/IR/Module.h>

namespace moka::jit::top_tier {

// Call it after optimisation, and before safepoints are made explicit.
void giveReferencesHomes(llvm::Module& module);

// Whether a later pass has made a value of the address of a home. That would go stale when a virtual thread's frames
// move.
bool usesStackAddresses(const llvm::Module& module);

}  // namespace moka::jit::top_tier
