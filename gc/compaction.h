// Compaction: the phase of a full collection that follows marking, and moves the live objects together.
#pragma once

#include "gc/mark_bitmap.h"
#include "gc/workers.h"

namespace moka::gc {

// Slides every marked object, in order, to the bottom of the old space, and updates all references to it. Leaves the
// other spaces empty.
void compact(const WorldStopped& world, Spaces& spaces, const MarkBitmap& bitmap, Workers& workers);

}  // namespace moka::gc
