// The concurrent collector's last resort: the same marking and compaction in one pause that the other collectors use.
#pragma once

#include "gc/concurrent/region_heap.h"
#include "gc/gc_log.h"

namespace moka::gc {

// Leaves every live object old. No cycle may be under way, and the young regions and logs must have been given up.
void compactRegions(const WorldStopped& world, RegionHeap& heap, Workers& workers, const GcLog& log,
                    int64_t softIdleMillis);

}  // namespace moka::gc
