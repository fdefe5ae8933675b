// Handles a full heap during deoptimisation. If the objects that escape analysis removed from a frame cannot be
// allocated, the frame cannot continue, not even in an exception handler. It is abandoned: its caller gets an
// OutOfMemoryError.
#pragma once

#include "runtime/code/frame.h"
#include "runtime/object/heap_reserve.h"

namespace moka::jit {

// Decides whether to collect again for the top frame's objects, if the heap is already known to be full.
WhenSpent effortToSave(Thread& self, const Frame& top);

// Releases the top frame's locks, and leaves the error pending.
void abandon(Thread& self, const Frame& top);

}  // namespace moka::jit
