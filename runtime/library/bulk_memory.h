// Fills and copies ranges of memory for Unsafe. Another thread may be reading the range, and must never see half a
// value.
#pragma once

#include <cstddef>
#include <cstdint>

namespace moka::library {

// Like memset, but each aligned value of up to 8 bytes that lies within the range changes in one store.
void fillUntorn(char* start, size_t bytes, uint8_t value);

// Like memmove, but reverses the bytes of each element, whose size is 2, 4 or 8. The destination never holds an element
// that is not yet swapped.
void copySwapped(char* to, const char* from, size_t bytes, size_t elementSize);

}  // namespace moka::library
