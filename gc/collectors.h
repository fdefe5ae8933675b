// Creates the garbage collector. This is the only header of gc/ that other folders need.
#pragma once

#include "runtime/base/result.h"
#include "runtime/object/collector.h"

namespace moka::gc {

// Makes the collector that the flags select, reserves the heap that they describe, and sets heap::geometry. Fails if
// the flags select more than one collector, or if the heap cannot be reserved.
Checked<Collector*> newCollector();

}  // namespace moka::gc
