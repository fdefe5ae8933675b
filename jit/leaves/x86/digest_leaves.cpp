// SHA-1 and SHA-256 with the SHA extensions, and MD5 and SHA-512 in mostly scalar code.
#include "jit/leaves/digest_leaves.h"

#include <immintrin.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include "runtime/object/heap.h"
#include "runtime/object/well_known.h"

#define MOKA_USES_SHA [[gnu::target("sha,sse4.1")]]

namespace moka::jit::leaves {
namespace {

using Quad = __m128i;  // Four words: of the state, or of the schedule for four rounds.

Quad load(const void* address) { return _mm_loadu_si128(static_cast<const Quad*>(address)); }
void store(void* address, Quad words) { _mm_storeu_si128(static_cast<Quad*>(address), words); }
Quad reversed(Quad words) { return _mm_shuffle_epi32(words, 0x1B); }

Quad plus(Quad a, Quad b) {
  using Words [[gnu::vector_size(16)]] = uint32_t;
  return reinterpret_cast<Quad>(reinterpret_cast<Words>(a) + reinterpret_cast<Words>(b));
}

MOKA_USES_SHA Quad loadBigEndian(const uint8_t* bytes) {
  return _mm_shuffle_epi8(load(bytes), _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3));
}

// The first 32 bits of the fraction of each prime's cube root.
constexpr auto kSha256Constants = [] {
  using Wide = unsigned __int128;
  std::array<uint32_t, 64> constants{};
  for (uint32_t number = 2, found = 0; found < constants.size(); number++) {
    uint32_t divisor = 2;
    while (number % divisor != 0) divisor++;
    if (divisor != number) continue;
    Wide root = 0;
    for (Wide bit = Wide{1} << 35; bit != 0; bit >>= 1) {
      Wide larger = root | bit;
      if (larger * larger * larger <= Wide{number} << 96) root = larger;
    }
    constants[found++] = static_cast<uint32_t>(root);
  }
  return constants;
}();

// The instruction takes the stage, which changes every twenty rounds, as an immediate.
MOKA_USES_SHA Quad fourSha1Rounds(Quad abcd, Quad input, int stage) {
  switch (stage) {
    case 0: return _mm_sha1rnds4_epu32(abcd, input, 0);
    case 1: return _mm_sha1rnds4_epu32(abcd, input, 1);
    case 2: return _mm_sha1rnds4_epu32(abcd, input, 2);
    default: return _mm_sha1rnds4_epu32(abcd, input, 3);
  }
}

// SHA-1's instructions want the first word in the highest lane.
MOKA_USES_SHA void addToSha1(int32_t* state, const uint8_t* block) {
  const Quad firstAbcd = reversed(load(state));
  const Quad firstE = _mm_set_epi32(state[4], 0, 0, 0);
  Quad abcd = firstAbcd;
  Quad earlier = abcd;  // Four rounds later, its `a` has become `e`.
  Quad w[20];
#pragma GCC unroll 20
  for (int i = 0; i < 20; i++) {
    w[i] = i < 4 ? reversed(loadBigEndian(block + i * sizeof(Quad)))
                 : _mm_sha1msg2_epu32(_mm_sha1msg1_epu32(w[i - 4], w[i - 3]) ^ w[i - 2], w[i - 1]);
    Quad input = i == 0 ? plus(firstE, w[i]) : _mm_sha1nexte_epu32(earlier, w[i]);
    earlier = abcd;
    abcd = fourSha1Rounds(abcd, input, i / 5);
  }
  store(state, reversed(plus(abcd, firstAbcd)));
  state[4] = _mm_extract_epi32(_mm_sha1nexte_epu32(earlier, firstE), 3);
}

// One instruction does two rounds, which make a new (a, b, e, f). The old one becomes (c, d, g, h), so the two
// variables swap roles each time.
MOKA_USES_SHA void addToSha256(int32_t* state, const uint8_t* block) {
  const Quad abcd = reversed(load(state));
  const Quad efgh = reversed(load(state + 4));
  Quad abef = _mm_unpackhi_epi64(efgh, abcd);
  Quad cdgh = _mm_unpacklo_epi64(efgh, abcd);
  Quad w[16];
#pragma GCC unroll 16
  for (size_t i = 0; i < 16; i++) {
    if (i < 4) {
      w[i] = loadBigEndian(block + i * sizeof(Quad));
    } else {
      Quad partial = plus(_mm_sha256msg1_epu32(w[i - 4], w[i - 3]), _mm_alignr_epi8(w[i - 1], w[i - 2], 4));
      w[i] = _mm_sha256msg2_epu32(partial, w[i - 1]);
    }
    Quad input = plus(w[i], load(&kSha256Constants[4 * i]));
    cdgh = _mm_sha256rnds2_epu32(cdgh, abef, input);
    abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_unpackhi_epi64(input, input));
  }
  store(state, reversed(plus(abcd, _mm_unpackhi_epi64(cdgh, abef))));
  store(state + 4, reversed(plus(efgh, _mm_unpacklo_epi64(cdgh, abef))));
}

const auto kMd5Constants = [] {
  std::array<uint32_t, 64> constants{};
  for (int i = 0; i < 64; i++) constants[i] = static_cast<uint32_t>(std::ldexp(std::abs(std::sin(i + 1)), 32));
  return constants;
}();

// Returns its argument, but hides it from the C++ compiler, which could otherwise add the terms of a sum in a slower
// order.
template <typename Word>
Word settled(Word sum) {
  asm("" : "+r"(sum));
  return sum;
}

// Each step depends on the `b` of the step before. The terms that do not are added first, while that is still being
// computed.
void addToMd5(int32_t* state, const uint8_t* block) {
  constexpr int kRotations[4][4] = {{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
  uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
#pragma GCC unroll 64
  for (size_t i = 0; i < 64; i++) {
    const size_t wordOfRound[] = {i, 5 * i + 1, 3 * i + 5, 7 * i};
    const uint32_t early[] = {0, c & ~d, 0, 0};
    const uint32_t late[] = {d ^ (b & (c ^ d)), b & d, b ^ settled(c ^ d), c ^ (b | ~d)};
    size_t round = i / 16;
    uint32_t word;
    std::memcpy(&word, block + wordOfRound[round] % 16 * sizeof word, sizeof word);
    uint32_t sum = settled(a + word + kMd5Constants[i] + early[round]) + late[round];
    a = std::exchange(d, std::exchange(c, b));
    b += std::rotl(sum, kRotations[round][i % 4]);
  }
  store(state, plus(load(state), std::bit_cast<Quad>(std::array{a, b, c, d})));
}

using Sha512Constants = std::array<uint64_t, 80>;

// The library has the round constants in a static field of the digests' common superclass.
Sha512Constants readSha512Constants(Class* klass) {
  Sha512Constants constants;
  Object* table = heap::load(klass->mirror().get(), klass->findField("ROUND_CONSTS")->offset);
  std::copy_n(table->elements<uint64_t>(), constants.size(), constants.begin());
  return constants;
}

// The schedule is computed two words at a time in vector registers, which leaves the integer units to the rounds.
[[gnu::target("avx2,bmi,bmi2")]] void addToSha512(uint64_t* state, const uint8_t* block,
                                                  const Sha512Constants& constants) {
  using Pair [[gnu::vector_size(16)]] = uint64_t;
  const Quad byteOrder = _mm_set_epi8(8, 9, 10, 11, 12, 13, 14, 15, 0, 1, 2, 3, 4, 5, 6, 7);
  Pair w[8];
  for (size_t i = 0; i < 8; i++) w[i] = Pair(_mm_shuffle_epi8(load(block + i * sizeof(Pair)), byteOrder));
  uint64_t v[8];  // The working variables. In round i, `a` is v[-i mod 8] and the others follow it.
  std::copy_n(state, 8, v);
  for (size_t first = 0; first < constants.size(); first += 16) {
    uint64_t input[16];
#pragma GCC unroll 16
    for (size_t i = 0; i < 16; i++) {
      if (size_t pair = i / 2; i % 2 == 0) {
        store(input + i, Quad(w[pair] + Pair(load(&constants[first + i]))));
        asm("" : "+m"(input));  // Reading the words back from memory is faster than extracting them.
        Pair x = Pair(_mm_alignr_epi8(Quad(w[(pair + 1) % 8]), Quad(w[pair]), 8));
        Pair y = w[(pair + 7) % 8];
        w[pair] += Pair(_mm_alignr_epi8(Quad(w[(pair + 5) % 8]), Quad(w[(pair + 4) % 8]), 8)) +
                   (x >> 1 ^ x << 63 ^ x >> 8 ^ x << 56 ^ x >> 7) + (y >> 19 ^ y << 45 ^ y >> 61 ^ y << 3 ^ y >> 6);
      }
      uint64_t a = v[(16 - i) % 8], b = v[(17 - i) % 8], c = v[(18 - i) % 8];
      uint64_t e = v[(20 - i) % 8], f = v[(21 - i) % 8], g = v[(22 - i) % 8];
      uint64_t& h = v[(23 - i) % 8];
      h = settled(settled(h + input[i]) + (g ^ (e & (f ^ g)))) +
          (std::rotr(e, 14) ^ std::rotr(e, 18) ^ std::rotr(e, 41));
      v[(19 - i) % 8] += h;
      h = settled(h + (b ^ ((a ^ b) & (b ^ c)))) + (std::rotr(a, 28) ^ std::rotr(a, 34) ^ std::rotr(a, 39));
    }
  }
  for (size_t i = 0; i < 8; i++) state[i] += v[i];
}

template <auto kAdd>
void compress(Object* digest, Object* bytes, int32_t from) {
  static const int32_t kState = requiredOffset(digest->klass(), "state");
  kAdd(heap::load(digest, kState)->elements<int32_t>(), bytes->elements<uint8_t>() + from);
}

}  // namespace

void compressMd5(Object* digest, Object* bytes, int32_t from) { compress<addToMd5>(digest, bytes, from); }
void compressSha1(Object* digest, Object* bytes, int32_t from) { compress<addToSha1>(digest, bytes, from); }
void compressSha256(Object* digest, Object* bytes, int32_t from) { compress<addToSha256>(digest, bytes, from); }

void compressSha512(Object* digest, Object* bytes, int32_t from) {
  static const Sha512Constants kConstants = readSha512Constants(digest->klass()->super);
  static const int32_t kState = requiredOffset(digest->klass(), "state");
  addToSha512(heap::load(digest, kState)->elements<uint64_t>(), bytes->elements<uint8_t>() + from, kConstants);
}

}  // namespace moka::jit::leaves
