// Frees compiled code that has no frame on any stack: when it has been replaced or invalidated, when a class or object
// that it refers to dies, and when the cache fills up. One pause is enough to decide this, because a thread cannot stop
// between reading an entry cell and building the callee's frame.
#pragma once

#include "runtime/code/compiled_method.h"

namespace moka {

// Stops the world and sweeps if the cache has grown enough since the last sweep. A compiler thread calls it before each
// compilation.
void maintainCodeCache(Thread& self);

// Sweeps, and evicts cold code, after an allocation in the cache has failed. Returns whether it freed anything.
bool evictCode(Thread& self);

// Walks all stacks, and sets CompiledMethod::hasFrames.
void findRunningCode(const WorldStopped& world);

// Frees all code that has no frame and that no call can reach. Call findRunningCode() first.
void freeObsoleteCode(const WorldStopped& world);

}  // namespace moka
