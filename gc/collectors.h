// The way in to this folder.
#pragma once

#include <string>

#include "runtime/object/collector.h"

namespace moka::gc {

// Makes the collector that the flags name, reserves the heap that they describe, and sets heap::geometry. On failure,
// returns null and says why.
Collector* newCollector(std::string& failure);

}  // namespace moka::gc
