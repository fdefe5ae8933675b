// Counts the invalidations of compiled code, so that frozen frames need checking only if there has been one.
#pragma once

#include <cstdint>

namespace moka {

// It changes only while the world is stopped.
inline uint32_t invalidationCount = 0;

}  // namespace moka
