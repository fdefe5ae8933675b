// Frees compiled code that has no frame: once it is replaced or invalid, when a class or object of it dies, and when
// the cache fills up. No thread can be between an entry cell and a frame at a safepoint, so one pause is enough.
#pragma once

#include "runtime/code/compiled_method.h"

namespace moka {

// For a compiler thread, before each compilation. Now and then it stops the world and sweeps.
void maintainCodeCache(Thread& self);

// After the cache refused an allocation. Returns whether anything could be freed.
bool evictCode(Thread& self);

// Walks all stacks, and sets CompiledMethod::hasFrames.
void findRunningCode(const WorldStopped& world);

// Frees all code that has no frame and that no call can reach. Call findRunningCode() first.
void freeObsoleteCode(const WorldStopped& world);

}  // namespace moka
