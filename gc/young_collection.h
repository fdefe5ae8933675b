// The young collection: copies the live objects out of eden and the survivor space. It finds them from the roots and
// from the dirty cards of the old space.
#pragma once

#include <array>

#include "gc/spaces.h"
#include "gc/workers.h"

namespace moka::gc {

using BytesByAge = std::array<size_t, mark::kMaxAge + 1>;

// The limits for one young collection. An object is promoted if it has reached `tenuringAge`, or if the survivors
// already take `survivorCapacity` bytes. Promotion fails rather than grow the old space past `maxOldExtent`.
struct YoungPlan {
  size_t survivorCapacity;
  uint32_t tenuringAge;
  size_t maxOldExtent;
};

// Runs a young collection, and returns the surviving bytes of each age. Normally that leaves eden empty and the
// survivors in spaces.from. If the old space has no room for an object, the object stays where it is and
// spaces.hasFailedPromotion is set. All references are valid even then.
BytesByAge collectYoung(const WorldStopped& world, Spaces& spaces, Workers& workers, const YoungPlan& plan);

}  // namespace moka::gc
