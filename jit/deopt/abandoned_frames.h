// A compiled frame whose removed objects find no room in the heap cannot go on, not even in a handler. It ends with an
// OutOfMemoryError.
#pragma once

#include "runtime/code/frame.h"
#include "runtime/object/heap_reserve.h"

namespace moka::jit {

// Whether the top frame's objects are worth another collection of a heap that is known to be full.
WhenSpent effortToSave(Thread& self, const Frame& top);

// Releases the top frame's locks, and leaves the error pending.
void abandon(Thread& self, const Frame& top);

}  // namespace moka::jit
