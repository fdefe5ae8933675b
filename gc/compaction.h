// The second half of a full collection.
#pragma once

#include "gc/marking.h"

namespace moka::gc {

// Slides every marked object, in order, to the bottom of the old space. Leaves the other spaces empty.
void compact(Spaces& spaces, const MarkBitmap& bitmap);

}  // namespace moka::gc
