// Frees compiled code that has no frame: once it is replaced or invalid, when a class or object of it dies, and when
// the cache fills up. No thread can be between an entry cell and a frame at a safepoint, so one pause is enough.
#pragma once

#include "runtime/code/compiled_method.h"

namespace moka {

// For a compiler thread, before each compilation. Now and then it stops the world and sweeps.
void maintainCodeCache(Thread& self);

// After the cache refused an allocation. Returns whether anything could be freed.
bool evictCode(Thread& self);

// While the world is stopped: sets CompiledMethod::hasFrames.
void findRunningCode();

// After that: frees all code that no call can reach.
void freeObsoleteCode();

}  // namespace moka
