// Copies and clears ranges of arrays. A long range is done in slices with a poll between them, if the collector asks
// for that: see heap::Geometry::bytesBetweenPolls.
#pragma once

#include "runtime/thread/thread.h"

namespace moka {

// A copy into an old array of references must poll sooner, since each element may go through the write barrier.
size_t referenceBytesBetweenPolls();

// The ranges must be within bounds, and may overlap. The target must be able to hold every element.
void copyArrayRange(Thread& self, Handle source, int32_t from, Handle target, int32_t to, int32_t count);

// Zeroes all the elements of an array of primitives.
void clearArray(Thread& self, Handle array);

}  // namespace moka
