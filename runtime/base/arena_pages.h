// Lets a signal handler test a word that may or may not be a pointer to metadata, before it follows it.
#pragma once

#include <cstddef>

namespace moka {

// Whether the range, of at most a page, lies in the memory that arenas allocate from. That memory can always be read,
// and holds zeroes where it is not in use.
bool liesInArenaPages(const void* start, size_t bytes);

}  // namespace moka
