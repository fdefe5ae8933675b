// Marking: the phase of a full collection that finds the live objects.
#pragma once

#include "gc/mark_bitmap.h"
#include "gc/workers.h"

namespace moka::gc {

// Marks every live object in the bitmap, processes references and weak roots, and unloads dead classes. Moves nothing.
void markLiveObjects(const WorldStopped& world, MarkBitmap& bitmap, Workers& workers, int64_t softIdleMillis);

}  // namespace moka::gc
