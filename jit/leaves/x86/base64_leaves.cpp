// Base64 with SSSE3, four groups at a time.
#include "jit/leaves/base64_leaves.h"

#include <immintrin.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <string_view>

#define MOKA_USES_SHUFFLE [[gnu::target("ssse3")]]

namespace moka::jit::leaves {
namespace {

using Bytes [[gnu::vector_size(16)]] = int8_t;
using Groups [[gnu::vector_size(16)]] = uint32_t;
constexpr int kLanes = 4;

struct Alphabet {
  constexpr explicit Alphabet(std::string_view letters) : letters(letters) {
    values.fill(-1);
    for (int value = 0; value < 64; value++) values[letters[value]] = static_cast<int8_t>(value);
  }
  std::string_view letters;
  std::array<int8_t, 256> values{};
};

constexpr Alphabet kPlain("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/");
constexpr Alphabet kUrl("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_");

Bytes load(const uint8_t* bytes) {
  return std::bit_cast<Bytes>(_mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes)));
}

MOKA_USES_SHUFFLE Bytes pick(Bytes from, Bytes places) {
  return std::bit_cast<Bytes>(_mm_shuffle_epi8(std::bit_cast<__m128i>(from), std::bit_cast<__m128i>(places)));
}

Bytes all(int value) { return Bytes{} + static_cast<int8_t>(value); }

// spread() splits a group's 24 bits into four 6-bit values, one in each byte with the first lowest. gather() is the
// reverse. Both work on one group or on a vector of groups.
auto spread(auto bits) { return bits >> 18 | (bits >> 4 & 0x3F00) | (bits << 10 & 0x3F0000) | (bits & 0x3F) << 24; }
auto gather(auto values) {
  return (values & 0x3F) << 18 | (values & 0x3F00) << 4 | (values >> 10 & 0xFC0) | values >> 24;
}

template <const Alphabet& kAlphabet>
MOKA_USES_SHUFFLE void encode(const uint8_t* bytes, int32_t groups, uint8_t* letters) {
  // A load reads 16 bytes to use 12, so the loop stops while two more groups are left.
  for (; groups >= kLanes + 2; groups -= kLanes, bytes += 3 * kLanes, letters += 4 * kLanes) {
    Bytes bits = pick(load(bytes), Bytes{2, 1, 0, -1, 5, 4, 3, -1, 8, 7, 6, -1, 11, 10, 9, -1});
    auto values = std::bit_cast<Bytes>(spread(std::bit_cast<Groups>(bits)));
    Bytes text = values + (values < 26 ? all('A') : values < 52 ? all('a' - 26) : all('0' - 52));
    text = values < 62 ? text : values == 62 ? all(kAlphabet.letters[62]) : all(kAlphabet.letters[63]);
    std::memcpy(letters, &text, sizeof text);
  }
  for (; groups > 0; groups--, bytes += 3) {
    uint32_t values = spread(static_cast<uint32_t>(bytes[0] << 16 | bytes[1] << 8 | bytes[2]));
    for (int shift = 0; shift < 32; shift += 8) *letters++ = kAlphabet.letters[values >> shift & 0x3F];
  }
}

// Returns the end of the decoded bytes. It writes nothing beyond them, because the destination may be the same array as
// the letters.
template <const Alphabet& kAlphabet>
MOKA_USES_SHUFFLE uint8_t* decode(const uint8_t* letters, int32_t groups, uint8_t* bytes) {
  for (; groups >= kLanes; groups -= kLanes, letters += 4 * kLanes, bytes += 3 * kLanes) {
    Bytes text = load(letters);
    Bytes values = all(-1);
    auto addRun = [&](char first, char last, int value) {
      values ^= (text >= all(first)) & (text <= all(last)) & ~((text & all(0x7F)) - all(first) + all(value));
    };
    addRun('A', 'Z', 0);
    addRun('a', 'z', 26);
    addRun('0', '9', 52);
    values ^= ((text == all(kAlphabet.letters[62])) & all(~62)) | ((text == all(kAlphabet.letters[63])) & all(~63));
    if (_mm_movemask_epi8(std::bit_cast<__m128i>(values)) != 0) break;
    auto bits = std::bit_cast<Bytes>(gather(std::bit_cast<Groups>(values)));
    Bytes packed = pick(bits, Bytes{2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12});
    std::memcpy(bytes, &packed, 3 * kLanes);
  }
  for (; groups > 0; groups--, letters += 4) {
    int32_t bits = 0;
    for (int i = 0; i < 4; i++) bits = bits << 6 | kAlphabet.values[letters[i]];
    if (bits < 0) break;
    for (int shift = 16; shift >= 0; shift -= 8) *bytes++ = bits >> shift;
  }
  return bytes;
}

}  // namespace

void encodeBase64(Object* bytes, int32_t from, int32_t end, Object* letters, int32_t to, int32_t isUrl) {
  int32_t groups = std::min((end - from) / 3, (letters->length() - to) / 4);
  auto* run = isUrl != 0 ? encode<kUrl> : encode<kPlain>;
  run(bytes->elements<uint8_t>() + from, groups, letters->elements<uint8_t>() + to);
}

int32_t decodeBase64(Object* letters, int32_t from, int32_t end, Object* bytes, int32_t to, int32_t isUrl) {
  int32_t groups = std::min((end - from) / 4, (bytes->length() - to) / 3);
  uint8_t* first = bytes->elements<uint8_t>() + to;
  auto* run = isUrl != 0 ? decode<kUrl> : decode<kPlain>;
  return static_cast<int32_t>(run(letters->elements<uint8_t>() + from, groups, first) - first);
}

}  // namespace moka::jit::leaves
