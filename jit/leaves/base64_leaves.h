// The whole groups of Base64 (RFC 4648): three bytes are four letters. They need SSSE3.
#pragma once

#include "runtime/object/object.h"

namespace moka::jit::leaves {

// Both stop where the destination ends: the library sized it from a source that another thread may have changed since.
void encodeBase64(Object* bytes, int32_t from, int32_t end, Object* letters, int32_t to, int32_t isUrl);

// Stops at the first group that has another character. Returns the number of bytes written.
int32_t decodeBase64(Object* letters, int32_t from, int32_t end, Object* bytes, int32_t to, int32_t isUrl);

}  // namespace moka::jit::leaves
