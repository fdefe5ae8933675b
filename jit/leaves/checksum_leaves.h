// Leaves that add `length` bytes to the checksums of java.util.zip. They need processor::canRunCodecLeaves().
#pragma once

#include <cstdint>

namespace moka::jit::leaves {

uint32_t crc32(uint32_t crc, const uint8_t* bytes, int32_t length);
uint32_t crc32c(uint32_t invertedCrc, const uint8_t* bytes, int32_t length);
uint32_t adler32(uint32_t adler, const uint8_t* bytes, int32_t length);

}  // namespace moka::jit::leaves
