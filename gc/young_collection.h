// The young collection: copies what the roots and the dirty cards reach in eden and the survivor space.
#pragma once

#include <array>

#include "gc/spaces.h"
#include "gc/workers.h"

namespace moka::gc {

using BytesByAge = std::array<size_t, mark::kMaxAge + 1>;

// Objects that have reached tenuringAge, and those beyond survivorCapacity, are promoted.
struct YoungPlan {
  size_t survivorCapacity;
  uint32_t tenuringAge;
  size_t maxOldExtent;
};

// Leaves eden empty and the survivors in spaces.from, and returns their ages. But an object for which the old space has
// no room stays where it is: then every reference is still right, and spaces.hasFailedPromotion is set.
BytesByAge collectYoung(const WorldStopped& world, Spaces& spaces, Workers& workers, const YoungPlan& plan);

}  // namespace moka::gc
