// -XX:+VerifyHeap for the concurrent collector.
#pragma once

#include "gc/concurrent/cycle.h"

namespace moka::gc {

// Traces the heap, and ends the process if a reference is not valid, a slot is missing from its log, or a finished
// marking has missed an object. All threads' stores must have been handed over.
void verifyRegions(const WorldStopped& world, RegionHeap& heap, Cycle& cycle, std::string_view when);

}  // namespace moka::gc
