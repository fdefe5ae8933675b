// CRC-32 by carry-less multiplication, CRC-32C by the crc32 instruction of SSE 4.2, and Adler-32 by vector sums.
#include "jit/leaves/checksum_leaves.h"

#include <immintrin.h>

#include <algorithm>
#include <array>
#include <cstring>

#define MOKA_USES_CLMUL [[gnu::target("pclmul,sse4.2")]]

namespace moka::jit::leaves {
namespace {

using Block = __m128i;
constexpr int kBlockSize = sizeof(Block);

Block loadBlock(const uint8_t* bytes) { return _mm_loadu_si128(reinterpret_cast<const Block*>(bytes)); }

// The two CRC polynomials. They and all remainders are bit-reversed: the highest bit is the constant term.
constexpr uint32_t kIeee = 0xEDB88320;
constexpr uint32_t kCastagnoli = 0x82F63B78;

constexpr uint32_t timesPowerOfX(uint32_t remainder, int exponent, uint32_t polynomial = kIeee) {
  for (; exponent > 0; exponent--) remainder = remainder >> 1 ^ ((remainder & 1) != 0 ? polynomial : 0);
  return remainder;
}

constexpr auto kRemainderOfByte = [] {
  std::array<uint32_t, 256> table{};
  for (uint32_t byte = 0; byte < table.size(); byte++) table[byte] = timesPowerOfX(byte, 8);
  return table;
}();

uint32_t addBytes(uint32_t remainder, const uint8_t* bytes, int32_t length) {
  for (int32_t i = 0; i < length; i++) remainder = remainder >> 8 ^ kRemainderOfByte[(remainder ^ bytes[i]) & 0xFF];
  return remainder;
}

// Moves a block forward by kDistance bytes: the result, added to the block that far ahead, has the same effect on the
// CRC.
template <int kDistance>
MOKA_USES_CLMUL Block fold(Block block) {
  constexpr int64_t kForLow = int64_t{timesPowerOfX(1U << 31, 8 * kDistance + 32)} << 1;
  constexpr int64_t kForHigh = int64_t{timesPowerOfX(1U << 31, 8 * kDistance - 32)} << 1;
  Block factors = _mm_set_epi64x(kForHigh, kForLow);
  return _mm_clmulepi64_si128(block, factors, 0x00) ^ _mm_clmulepi64_si128(block, factors, 0x11);
}

MOKA_USES_CLMUL uint32_t addBlocks(uint32_t remainder, const uint8_t* bytes, const uint8_t* end) {
  Block sum = loadBlock(bytes) ^ _mm_cvtsi32_si128(static_cast<int>(remainder));
  for (bytes += kBlockSize; end - bytes >= 4 * kBlockSize; bytes += 4 * kBlockSize) {
    sum = fold<64>(sum) ^ (fold<48>(loadBlock(bytes)) ^ fold<32>(loadBlock(bytes + 16)) ^
                           fold<16>(loadBlock(bytes + 32)) ^ loadBlock(bytes + 48));
  }
  for (; bytes < end; bytes += kBlockSize) sum = fold<16>(sum) ^ loadBlock(bytes);
  return addBytes(0, reinterpret_cast<const uint8_t*>(&sum), kBlockSize);
}

MOKA_USES_CLMUL uint64_t addWord(uint64_t remainder, const uint8_t* bytes) {
  uint64_t word;
  std::memcpy(&word, bytes, sizeof word);
  return _mm_crc32_u64(remainder, word);
}

// The CRC-32C remainder after kBytes more zero bytes. The multiplication and the reduction themselves add 33 to the
// exponent.
template <int kBytes>
MOKA_USES_CLMUL uint64_t addZeroes(uint64_t remainder) {
  constexpr int64_t kFactor = timesPowerOfX(1U << 31, 8 * kBytes - 33, kCastagnoli);
  Block product = _mm_clmulepi64_si128(_mm_cvtsi64_si128(int64_t(remainder)), _mm_cvtsi64_si128(kFactor), 0x00);
  return _mm_crc32_u64(0, _mm_cvtsi128_si64(product));
}

// Adds bytes to a CRC-32C. The crc32 instruction takes three cycles, but one can start in every cycle. So three parts
// of the input are summed side by side, and then combined.
MOKA_USES_CLMUL uint32_t addCastagnoli(uint64_t remainder, const uint8_t* bytes, int32_t length) {
  constexpr int64_t kPart = 256;
  for (; length >= 3 * kPart; length -= 3 * kPart, bytes += 3 * kPart) {
    uint64_t second = 0, third = 0;
    for (const uint8_t* next = bytes; next < bytes + kPart; next += 8) {
      remainder = addWord(remainder, next);
      second = addWord(second, next + kPart);
      third = addWord(third, next + 2 * kPart);
    }
    remainder = addZeroes<2 * kPart>(remainder) ^ addZeroes<kPart>(second) ^ third;
  }
  for (; length >= 8; length -= 8, bytes += 8) remainder = addWord(remainder, bytes);
  for (int32_t i = 0; i < length; i++) remainder = _mm_crc32_u8(remainder, bytes[i]);
  return remainder;
}

using Lanes [[gnu::vector_size(16)]] = uint32_t;
uint64_t total(Lanes lanes) { return uint64_t{lanes[0]} + lanes[1] + lanes[2] + lanes[3]; }

// Adds whole blocks to Adler-32's two sums. Each byte counts in the second sum once for every position from its own to
// the end.
MOKA_USES_CLMUL void addToAdler(uint64_t& first, uint64_t& second, const uint8_t* bytes, int32_t blocks) {
  const Block weights = _mm_set_epi8(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16);
  Lanes sum = {}, earlierSums = {}, weighted = {};
  for (int32_t i = 0; i < blocks; i++, bytes += kBlockSize) {
    earlierSums += sum;
    sum += reinterpret_cast<Lanes>(_mm_sad_epu8(loadBlock(bytes), _mm_setzero_si128()));
    weighted +=
        reinterpret_cast<Lanes>(_mm_madd_epi16(_mm_maddubs_epi16(loadBlock(bytes), weights), _mm_set1_epi16(1)));
  }
  second += kBlockSize * (first * blocks + total(earlierSums)) + total(weighted);
  first += total(sum);
}

}  // namespace

uint32_t crc32(uint32_t crc, const uint8_t* bytes, int32_t length) {
  int32_t whole = length & -kBlockSize;
  uint32_t remainder = whole != 0 ? addBlocks(~crc, bytes, bytes + whole) : ~crc;
  return ~addBytes(remainder, bytes + whole, length - whole);
}

uint32_t crc32c(uint32_t invertedCrc, const uint8_t* bytes, int32_t length) {
  return addCastagnoli(invertedCrc, bytes, length);
}

uint32_t adler32(uint32_t adler, const uint8_t* bytes, int32_t length) {
  constexpr uint32_t kModulus = 65521;
  constexpr int32_t kMostBlocks = 1024;  // No lane overflows in this many.
  uint64_t first = adler & 0xFFFF;
  uint64_t second = adler >> 16;
  while (length >= kBlockSize) {
    int32_t blocks = std::min(length / kBlockSize, kMostBlocks);
    addToAdler(first, second, bytes, blocks);
    first %= kModulus;
    second %= kModulus;
    bytes += int64_t{blocks} * kBlockSize;
    length -= blocks * kBlockSize;
  }
  for (int32_t i = 0; i < length; i++) second += first += bytes[i];
  return second % kModulus << 16 | first % kModulus;
}

}  // namespace moka::jit::leaves
