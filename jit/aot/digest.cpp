#include "jit/aot/digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace moka::jit::aot {

Digest Digest::of(Bytes bytes) {
  XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64};
}

}  // namespace moka::jit::aot
