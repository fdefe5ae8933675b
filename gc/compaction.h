// Compaction: the phase of a full collection that follows marking, and moves the live objects together.
#pragma once

#include <set>

#include "gc/mark_bitmap.h"
#include "gc/workers.h"

namespace moka::gc {

// Slides every marked object, in order, to the bottom of the old space, and updates all references to it. Leaves the
// other spaces empty.
//
// The objects that start in one of the `fixedRegions` stay where they are. Those regions are given by their starts, and
// all their words must be marked. Returns the holes that are left before them.
std::vector<std::span<char>> compact(const WorldStopped& world, Spaces& spaces, const MarkBitmap& bitmap,
                                     Workers& workers, const std::set<char*>& fixedRegions = {});

}  // namespace moka::gc
