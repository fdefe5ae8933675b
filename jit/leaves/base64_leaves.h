// Leaves that encode and decode whole groups of Base64 (RFC 4648), in which three bytes are four letters. The library
// handles the padding. They need processor::canRunCodecLeaves().
#pragma once

#include "runtime/object/object.h"

namespace moka::jit::leaves {

// Both also stop at the end of the destination. The library computed its size from the source, which another thread may
// have changed since.
void encodeBase64(Object* bytes, int32_t from, int32_t end, Object* letters, int32_t to, int32_t isUrl);

// Stops at the first group that has a character outside the alphabet. Returns the number of bytes written.
int32_t decodeBase64(Object* letters, int32_t from, int32_t end, Object* bytes, int32_t to, int32_t isUrl);

}  // namespace moka::jit::leaves
