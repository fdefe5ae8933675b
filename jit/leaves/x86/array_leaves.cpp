// The leaves for arrays and strings, written with SSE2, which every x86-64 processor has, unless they say otherwise.
#include "jit/leaves/array_leaves.h"

#include <immintrin.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "jit/leaves/processor.h"
#include "runtime/object/class.h"
#include "runtime/object/heap.h"

namespace moka::jit::leaves {
namespace {

constexpr size_t kVectorBytes = sizeof(__m128i);

constexpr int kWideLanes = 32;
constexpr auto kPowersOf31 = [] {
  std::array<uint32_t, kWideLanes + 1> powers{1};
  for (size_t i = 1; i < powers.size(); i++) powers[i] = 31 * powers[i - 1];
  return powers;
}();

__m128i loadVector(const void* address) { return _mm_loadu_si128(static_cast<const __m128i*>(address)); }
void storeVector(void* address, __m128i value) { _mm_storeu_si128(static_cast<__m128i*>(address), value); }

uint64_t loadWord(const void* address) {
  uint64_t word;
  std::memcpy(&word, address, sizeof(word));
  return word;
}

int64_t capacityInChars(Object* array) { return (int64_t{array->length()} << array->klass()->elementShift) / 2; }

// The index of the first byte that differs, or `size`.
size_t mismatch(const uint8_t* a, const uint8_t* b, size_t size) {
  size_t i = 0;
  auto agree = [&](size_t vector) {
    return _mm_cmpeq_epi8(loadVector(a + i + vector * kVectorBytes), loadVector(b + i + vector * kVectorBytes));
  };
  while (i + 4 * kVectorBytes <= size && _mm_movemask_epi8(agree(0) & agree(1) & agree(2) & agree(3)) == 0xFFFF) {
    i += 4 * kVectorBytes;
  }
  for (; i + kVectorBytes <= size; i += kVectorBytes) {
    uint32_t differing = _mm_movemask_epi8(agree(0)) ^ 0xFFFF;
    if (differing != 0) return i + std::countr_zero(differing);
  }
  while (i < size && a[i] == b[i]) i++;
  return i;
}

// Skips whole blocks of characters in which a Latin-1 and a UTF-16 text agree, and returns their length.
[[gnu::target("avx2")]] size_t skipEqualWideBlocks(const uint8_t* a, const uint16_t* b, size_t size) {
  constexpr size_t kBlock = 4 * kVectorBytes;
  size_t i = 0;
  for (; i + kBlock <= size; i += kBlock) {
    __m256i differences = _mm256_setzero_si256();
#pragma GCC unroll 4
    for (size_t at = 0; at < kBlock; at += kVectorBytes)
      differences |= _mm256_cvtepu8_epi16(loadVector(a + i + at)) ^
                     _mm256_loadu_si256(reinterpret_cast<const __m256i*>(b + i + at));
    if (_mm256_testz_si256(differences, differences) == 0) break;
  }
  return i;
}

// The index of the first character in which a Latin-1 and a UTF-16 text differ, or `size`.
size_t mismatch(const uint8_t* a, const uint16_t* b, size_t size) {
  static const bool kIsWide = processor::canRunWideLeaves();
  size_t i = size >= 4 * kVectorBytes && kIsWide ? skipEqualWideBlocks(a, b, size) : 0;
  auto agree = [&](size_t at) {
    __m128i bytes = loadVector(a + at);
    __m128i low = _mm_cmpeq_epi16(_mm_unpacklo_epi8(bytes, _mm_setzero_si128()), loadVector(b + at));
    __m128i high =
        _mm_cmpeq_epi16(_mm_unpackhi_epi8(bytes, _mm_setzero_si128()), loadVector(b + at + kVectorBytes / 2));
    return _mm_packs_epi16(low, high);
  };
  for (; i + kVectorBytes <= size; i += kVectorBytes) {
    uint32_t differing = _mm_movemask_epi8(agree(i)) ^ 0xFFFF;
    if (differing != 0) return i + std::countr_zero(differing);
  }
  while (i < size && a[i] == b[i]) i++;
  return i;
}

// Like mismatch(), from the start of two arrays. A short one is compared in whole words, which is safe because arrays
// are padded to 8 bytes.
size_t mismatchOfArrays(Object* a, Object* b, size_t size) {
  if (size >= 4 * kVectorBytes) return mismatch(a->elements<uint8_t>(), b->elements<uint8_t>(), size);
  for (size_t i = 0; i < size; i += sizeof(uint64_t)) {
    uint64_t differing = loadWord(a->elements<uint8_t>() + i) ^ loadWord(b->elements<uint8_t>() + i);
    if (differing != 0) return std::min(size, i + std::countr_zero(differing) / 8);
  }
  return size;
}

// Compares one vector of characters with `wanted`. Returns a mask with a bit set for each byte of each character that
// is equal.
template <typename Char>
uint32_t matches(const Char* chars, int wanted) {
  __m128i vector = loadVector(chars);
  return _mm_movemask_epi8(sizeof(Char) == 1 ? _mm_cmpeq_epi8(vector, _mm_set1_epi8(static_cast<char>(wanted)))
                                             : _mm_cmpeq_epi16(vector, _mm_set1_epi16(static_cast<int16_t>(wanted))));
}

// The string hash of eight bytes, of which the lowest comes first. It combines them into pairs, those into fours, and
// then the two halves.
uint32_t hashOfWord(uint64_t word) {
  __m128i bytes = _mm_unpacklo_epi8(_mm_cvtsi64_si128(static_cast<int64_t>(word)), _mm_setzero_si128());
  __m128i pairs = _mm_madd_epi16(bytes, _mm_set1_epi32(1 << 16 | 31));
  __m128i halves = _mm_madd_epi16(_mm_packs_epi32(pairs, pairs), _mm_set1_epi32(1 << 16 | kPowersOf31[2]));
  auto both = static_cast<uint64_t>(_mm_cvtsi128_si64(halves));
  return static_cast<uint32_t>(both) * kPowersOf31[4] + static_cast<uint32_t>(both >> 32);
}

// Like the loop of hashElements(), with enough lanes to keep several 256-bit multiplications under way.
template <typename Element>
[[gnu::target("avx2")]] uint32_t hashWideBlocks(const Element* next, int32_t blocks, uint32_t hash) {
  uint32_t lanes[kWideLanes] = {};
  lanes[kWideLanes - 1] = hash;
  for (; blocks > 0; blocks--, next += kWideLanes) {
    for (int i = 0; i < kWideLanes; i++) lanes[i] = lanes[i] * kPowersOf31[kWideLanes] + static_cast<uint32_t>(next[i]);
  }
  hash = 0;
  for (int i = 0; i < kWideLanes; i++) hash += lanes[i] * kPowersOf31[kWideLanes - 1 - i];
  return hash;
}

// Copies UTF-16 characters to bytes until one needs more than kBits bits. Returns how many it copied, or kOutOfBounds.
template <int kBits>
int32_t narrow(Object* source, int32_t from, Object* destination, int32_t to, int32_t length) {
  if (!isWithin(from, length, capacityInChars(source)) || !isWithin(to, length, destination->length()))
    return kOutOfBounds;
  const uint16_t* chars = source->elements<uint16_t>() + from;
  uint8_t* bytes = destination->elements<uint8_t>() + to;
  size_t i = 0;
  for (; i + kVectorBytes <= size_t(length); i += kVectorBytes) {
    __m128i low = loadVector(chars + i);
    __m128i high = loadVector(chars + i + kVectorBytes / 2);
    __m128i excess = _mm_srli_epi16(_mm_or_si128(low, high), kBits);
    if (_mm_movemask_epi8(_mm_cmpeq_epi8(excess, _mm_setzero_si128())) != 0xFFFF) break;
    storeVector(bytes + i, _mm_packus_epi16(low, high));
  }
  // The rest goes in blocks of four. The last may overlap the one before it.
  while (length >= 4 && i < size_t(length)) {
    size_t at = std::min(i, size_t(length) - 4);
    uint64_t four = loadWord(chars + at);
    asm("" : "+r"(four));  // It must be read only once, because another thread may be writing it.
    if ((four & uint64_t{0x0001000100010001} * (0x10000 - (1 << kBits))) != 0) break;
    __m128i wide = _mm_cvtsi64_si128(static_cast<int64_t>(four));
    _mm_storeu_si32(bytes + at, _mm_packus_epi16(wide, wide));
    i = at + 4;
  }
  for (; i < size_t(length); i++) {
    // Read it only once, because another thread may be writing it.
    uint16_t character = __atomic_load_n(chars + i, __ATOMIC_RELAXED);
    if (character >> kBits != 0) return static_cast<int32_t>(i);
    bytes[i] = static_cast<uint8_t>(character);
  }
  return length;
}

}  // namespace

int32_t bytesEqual(Object* a, Object* b) {
  size_t size = a->length();
  return a->length() == b->length() && mismatchOfArrays(a, b, size) == size;
}

int32_t compareLatin1(Object* a, Object* b) { return compareChars<uint8_t, uint8_t>(a, b, a->length(), b->length()); }

int32_t hashLatin1(Object* bytes) {
  const uint8_t* next = bytes->elements<uint8_t>();
  size_t left = bytes->length();
  uint32_t hash = 0;
  for (; left > 8; left -= 8, next += 8) hash = hash * kPowersOf31[8] + hashOfWord(loadWord(next));
  // In the last word, the shift drops the array's padding and brings in leading zero bytes, which add nothing to the
  // hash.
  return left == 0 ? 0 : static_cast<int32_t>(hash * kPowersOf31[left] + hashOfWord(loadWord(next) << 8 * (8 - left)));
}

// It keeps one hash for each position in a block of eight elements. Those do not depend on each other, so the processor
// computes them at once.
template <typename Element>
int32_t hashElements(Object* array, int32_t from, int32_t length, int32_t initial) {
  constexpr int kLanes = 8;
  const Element* next = array->elements<Element>() + from;
  uint32_t hash = initial;
  if (static const bool kIsWide = processor::canRunWideLeaves(); length >= 2 * kWideLanes && kIsWide) {
    hash = hashWideBlocks(next, length / kWideLanes, hash);
    next += length / kWideLanes * kWideLanes;
    length %= kWideLanes;
  }
  if (length >= kLanes) {
    uint32_t lanes[kLanes] = {};
    lanes[kLanes - 1] = hash;
    for (; length >= kLanes; length -= kLanes, next += kLanes) {
      for (int i = 0; i < kLanes; i++) lanes[i] = lanes[i] * kPowersOf31[kLanes] + static_cast<uint32_t>(next[i]);
    }
    hash = 0;
    for (int i = 0; i < kLanes; i++) hash += lanes[i] * kPowersOf31[kLanes - 1 - i];
  }
  for (; length > 0; length--) hash = 31 * hash + static_cast<uint32_t>(*next++);
  return static_cast<int32_t>(hash);
}

template int32_t hashElements<uint8_t>(Object*, int32_t, int32_t, int32_t);
template int32_t hashElements<int8_t>(Object*, int32_t, int32_t, int32_t);
template int32_t hashElements<uint16_t>(Object*, int32_t, int32_t, int32_t);
template int32_t hashElements<int16_t>(Object*, int32_t, int32_t, int32_t);
template int32_t hashElements<int32_t>(Object*, int32_t, int32_t, int32_t);

template <typename Char, typename OtherChar>
int32_t compareChars(Object* a, Object* b, int32_t aLength, int32_t bLength) {
  size_t common = std::min(aLength, bLength);
  size_t index = std::is_same_v<Char, OtherChar> ? mismatchOfArrays(a, b, common * sizeof(Char)) / sizeof(Char)
                                                 : mismatch(a->elements<uint8_t>(), b->elements<uint16_t>(), common);
  return index < common ? a->elements<Char>()[index] - b->elements<OtherChar>()[index] : aLength - bLength;
}

template int32_t compareChars<uint8_t, uint8_t>(Object*, Object*, int32_t, int32_t);
template int32_t compareChars<uint8_t, uint16_t>(Object*, Object*, int32_t, int32_t);
template int32_t compareChars<uint16_t, uint16_t>(Object*, Object*, int32_t, int32_t);

int32_t compareUtf16(Object* a, Object* b) {
  return compareChars<uint16_t, uint16_t>(a, b, a->length() / 2, b->length() / 2);
}

template <typename Char, typename PatternChar>
int32_t indexOf(Object* text, int32_t textLength, Object* pattern, int32_t patternLength, int32_t from) {
  constexpr int64_t kLanes = kVectorBytes / sizeof(Char);
  constexpr uint32_t kOneBitPerLane = sizeof(Char) == 1 ? 0xFFFF : 0x5555;
  const Char* chars = text->elements<Char>();
  const PatternChar* wanted = pattern->elements<PatternChar>();
  auto isAt = [&](int64_t start) {
    return std::mismatch(wanted, wanted + patternLength, chars + start).first == wanted + patternLength;
  };
  int64_t lastStart = textLength - patternLength;
  int64_t start = from;
  // Try a vector of starting positions at a time. Only those where the pattern's first and last characters match are
  // compared in full.
  int first = wanted[0];
  int last = wanted[patternLength - 1];
  for (; start + kLanes - 1 <= lastStart; start += kLanes) {
    uint32_t candidates = matches(chars + start, first) & matches(chars + start + patternLength - 1, last);
    for (candidates &= kOneBitPerLane; candidates != 0; candidates &= candidates - 1) {
      int64_t at = start + std::countr_zero(candidates) / int64_t{sizeof(Char)};
      if (isAt(at)) return static_cast<int32_t>(at);
    }
  }
  for (; start <= lastStart; start++) {
    if (isAt(start)) return static_cast<int32_t>(start);
  }
  return -1;
}

template int32_t indexOf<uint8_t, uint8_t>(Object*, int32_t, Object*, int32_t, int32_t);
template int32_t indexOf<uint16_t, uint8_t>(Object*, int32_t, Object*, int32_t, int32_t);
template int32_t indexOf<uint16_t, uint16_t>(Object*, int32_t, Object*, int32_t, int32_t);

int32_t indexOfUtf16Char(Object* text, int32_t character, int32_t from, int32_t end) {
  constexpr int32_t kLanes = kVectorBytes / 2;
  if (static_cast<uint32_t>(character) > UINT16_MAX) return -1;
  const uint16_t* chars = text->elements<uint16_t>();
  for (; from + kLanes <= end; from += kLanes) {
    if (uint32_t found = matches(chars + from, character)) return from + std::countr_zero(found) / 2;
  }
  while (from < end && chars[from] != character) from++;
  return from < end ? from : -1;
}

int32_t indexOfLatin1Char(Object* text, int32_t character, int32_t from, int32_t end) {
  if (static_cast<uint32_t>(character) > UINT8_MAX) return -1;
  const uint8_t* bytes = text->elements<uint8_t>();
  const void* found = std::memchr(bytes + from, character, end - from);
  return found == nullptr ? -1 : static_cast<int32_t>(static_cast<const uint8_t*>(found) - bytes);
}

// Returns the index of the first differing element. For equal ranges it returns ~0, which tells the library that no
// element is left to compare.
int32_t vectorizedMismatch(Object* a, int64_t aOffset, Object* b, int64_t bOffset, int32_t length, int32_t log2Scale) {
  auto bytesAt = [](Object* base, int64_t offset) {
    return reinterpret_cast<const uint8_t*>(reinterpret_cast<uintptr_t>(base) + offset);
  };
  size_t size = size_t(length) << log2Scale;
  size_t index = mismatch(bytesAt(a, aOffset), bytesAt(b, bOffset), size);
  return index == size ? ~0 : static_cast<int32_t>(index >> log2Scale);
}

int32_t countPositives(Object* bytes, int32_t from, int32_t length) {
  if (!isWithin(from, length, bytes->length())) return kOutOfBounds;
  const int8_t* first = bytes->elements<int8_t>() + from;
  size_t count = 0;
  for (; count + kVectorBytes <= size_t(length); count += kVectorBytes) {
    if (uint32_t negative = _mm_movemask_epi8(loadVector(first + count)))
      return static_cast<int32_t>(count + std::countr_zero(negative));
  }
  while (count < size_t(length) && first[count] >= 0) count++;
  return static_cast<int32_t>(count);
}

int32_t hasNegatives(Object* bytes, int32_t from, int32_t length) {
  int32_t count = countPositives(bytes, from, length);
  return count == kOutOfBounds ? count : count != length;
}

int32_t copyChars(Object* source, int32_t from, Object* destination, int32_t to, int32_t length) {
  if (!isWithin(from, length, capacityInChars(source)) || !isWithin(to, length, capacityInChars(destination)))
    return kOutOfBounds;
  heap::copyElements(destination->elements<uint16_t>() + to, source->elements<uint16_t>() + from, 2 * size_t(length));
  return 0;
}

int32_t inflate(Object* source, int32_t from, Object* destination, int32_t to, int32_t length) {
  if (!isWithin(from, length, source->length()) || !isWithin(to, length, capacityInChars(destination)))
    return kOutOfBounds;
  const uint8_t* bytes = source->elements<uint8_t>() + from;
  uint16_t* chars = destination->elements<uint16_t>() + to;
  size_t i = 0;
  for (; i + kVectorBytes <= size_t(length); i += kVectorBytes) {
    __m128i vector = loadVector(bytes + i);
    storeVector(chars + i, _mm_unpacklo_epi8(vector, _mm_setzero_si128()));
    storeVector(chars + i + kVectorBytes / 2, _mm_unpackhi_epi8(vector, _mm_setzero_si128()));
  }
  // The rest goes in blocks of four. The last may overlap the one before it.
  for (; length >= 4 && i < size_t(length); i += 4) {
    size_t at = std::min(i, size_t(length) - 4);
    _mm_storeu_si64(chars + at, _mm_unpacklo_epi8(_mm_loadu_si32(bytes + at), _mm_setzero_si128()));
  }
  for (; i < size_t(length); i++) chars[i] = bytes[i];
  return 0;
}

int32_t encodeLatin1(Object* source, int32_t from, Object* destination, int32_t to, int32_t length) {
  return narrow<8>(source, from, destination, to, length);
}

int32_t encodeAscii(Object* source, int32_t from, Object* destination, int32_t to, int32_t length) {
  return narrow<7>(source, from, destination, to, length);
}

}  // namespace moka::jit::leaves
