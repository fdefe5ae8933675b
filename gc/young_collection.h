// The young collection: copies what the roots and the dirty cards reach in eden and the survivor space.
#pragma once

#include <array>

#include "gc/spaces.h"

namespace moka::gc {

using BytesByAge = std::array<size_t, mark::kMaxAge + 1>;

// Objects that have reached tenuringAge, and those beyond survivorCapacity, are promoted. Leaves eden empty and the
// survivors in spaces.from, and returns their ages.
BytesByAge collectYoung(Spaces& spaces, size_t survivorCapacity, uint32_t tenuringAge);

}  // namespace moka::gc
