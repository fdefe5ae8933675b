// The compression functions of MD5 (RFC 1321) and the SHA family (FIPS 180-4).
#pragma once

#include "runtime/object/object.h"

namespace moka::jit::leaves {

// Each adds the block at `from` to the state of the library's digest object.
void compressMd5(Object* digest, Object* bytes, int32_t from);
// These two need processor::canRunShaLeaves().
void compressSha1(Object* digest, Object* bytes, int32_t from);
void compressSha256(Object* digest, Object* bytes, int32_t from);
// This needs processor::canRunWideLeaves(). It serves SHA-384 too.
void compressSha512(Object* digest, Object* bytes, int32_t from);

}  // namespace moka::jit::leaves
