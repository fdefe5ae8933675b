// The first half of a full collection.
#pragma once

#include "gc/mark_bitmap.h"
#include "gc/workers.h"

namespace moka::gc {

// Marks all that survives, processes references and weak roots, and unloads classes. Moves nothing.
void markLiveObjects(const WorldStopped& world, MarkBitmap& bitmap, Workers& workers, int64_t softIdleMillis);

}  // namespace moka::gc
