#include "jit/frontend/array_leaves.h"

#include <emmintrin.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/object/class.h"
#include "runtime/object/heap.h"

namespace moka::jit::leaves {
namespace {

constexpr size_t kVectorBytes = sizeof(__m128i);

__m128i loadVector(const void* address) { return _mm_loadu_si128(static_cast<const __m128i*>(address)); }
void storeVector(void* address, __m128i value) { _mm_storeu_si128(static_cast<__m128i*>(address), value); }

uint64_t loadWord(const void* address) {
  uint64_t word;
  std::memcpy(&word, address, sizeof(word));
  return word;
}

bool isWithin(int64_t from, int64_t length, int64_t capacity) {
  return (from | length) >= 0 && from + length <= capacity;
}

int64_t capacityInChars(Object* array) { return (int64_t{array->length()} << array->klass()->elementShift) / 2; }

// The index of the first byte that differs, or `size`.
size_t mismatch(const uint8_t* a, const uint8_t* b, size_t size) {
  size_t i = 0;
  for (; i + kVectorBytes <= size; i += kVectorBytes) {
    uint32_t differing = _mm_movemask_epi8(_mm_cmpeq_epi8(loadVector(a + i), loadVector(b + i))) ^ 0xFFFF;
    if (differing != 0) return i + std::countr_zero(differing);
  }
  while (i < size && a[i] == b[i]) i++;
  return i;
}

// The same from the start of two arrays, whose elements are padded to whole words.
size_t mismatchOfArrays(Object* a, Object* b, size_t size) {
  if (size >= 4 * kVectorBytes) return mismatch(a->elements<uint8_t>(), b->elements<uint8_t>(), size);
  for (size_t i = 0; i < size; i += sizeof(uint64_t)) {
    uint64_t differing = loadWord(a->elements<uint8_t>() + i) ^ loadWord(b->elements<uint8_t>() + i);
    if (differing != 0) return std::min(size, i + std::countr_zero(differing) / 8);
  }
  return size;
}

void copy(const Class* klass, void* to, const void* from, size_t bytes) {
  if (klass->kind == ClassKind::ReferenceArray) return heap::copyReferences(to, from, bytes);
  if (klass->elementShift == 0) {
    std::memmove(to, from, bytes);
  } else {
    heap::copyElements(to, from, bytes);
  }
}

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
  for (; i < size_t(length); i++) {
    if (chars[i] >> kBits != 0) return static_cast<int32_t>(i);
    bytes[i] = static_cast<uint8_t>(chars[i]);
  }
  return length;
}

}  // namespace

int32_t arraycopy(Object* source, int32_t from, Object* destination, int32_t to, int32_t length) {
  if (source == nullptr || destination == nullptr) return 0;
  Class* klass = source->klass();
  if (!klass->isArray()) return 0;
  if (klass != destination->klass() && !(destination->klass()->isArray() && klass->isSubtypeOf(destination->klass())))
    return 0;
  if (!isWithin(from, length, source->length()) || !isWithin(to, length, destination->length())) return 0;
  int shift = klass->elementShift;
  copy(klass, destination->elements<char>() + (size_t(to) << shift), source->elements<char>() + (size_t(from) << shift),
       size_t(length) << shift);
  return 1;
}

void copyWholeArray(Object* source, Object* destination) {
  Class* klass = source->klass();
  copy(klass, destination->elements<char>(), source->elements<char>(), size_t(source->length()) << klass->elementShift);
}

int32_t bytesEqual(Object* a, Object* b) {
  size_t size = a->length();
  return a->length() == b->length() && mismatchOfArrays(a, b, size) == size;
}

int32_t compareLatin1(Object* a, Object* b) {
  size_t common = std::min(a->length(), b->length());
  size_t index = mismatchOfArrays(a, b, common);
  return index < common ? a->elements<uint8_t>()[index] - b->elements<uint8_t>()[index] : a->length() - b->length();
}

int32_t indexOfLatin1(Object* text, int32_t textLength, Object* pattern, int32_t patternLength, int32_t from) {
  const uint8_t* bytes = text->elements<uint8_t>();
  const uint8_t* wanted = pattern->elements<uint8_t>();
  int64_t lastStart = textLength - patternLength;
  int64_t start = from;
  // Sixteen starts at a time, by the pattern's first and last byte.
  __m128i first = _mm_set1_epi8(static_cast<char>(wanted[0]));
  __m128i last = _mm_set1_epi8(static_cast<char>(wanted[patternLength - 1]));
  for (; start + int64_t{kVectorBytes} - 1 <= lastStart; start += kVectorBytes) {
    uint32_t candidates =
        _mm_movemask_epi8(_mm_and_si128(_mm_cmpeq_epi8(loadVector(bytes + start), first),
                                        _mm_cmpeq_epi8(loadVector(bytes + start + patternLength - 1), last)));
    for (; candidates != 0; candidates &= candidates - 1) {
      int64_t at = start + std::countr_zero(candidates);
      if (mismatch(bytes + at, wanted, patternLength) == size_t(patternLength)) return static_cast<int32_t>(at);
    }
  }
  for (; start <= lastStart; start++) {
    if (mismatch(bytes + start, wanted, patternLength) == size_t(patternLength)) return static_cast<int32_t>(start);
  }
  return -1;
}

int32_t indexOfLatin1Char(Object* text, int32_t character, int32_t from) {
  from = std::max(from, 0);
  if (static_cast<uint32_t>(character) > UINT8_MAX || from >= text->length()) return -1;
  const uint8_t* bytes = text->elements<uint8_t>();
  const void* found = std::memchr(bytes + from, character, text->length() - from);
  return found == nullptr ? -1 : static_cast<int32_t>(static_cast<const uint8_t*>(found) - bytes);
}

// Equal ranges give ~0: no element is left for the caller to compare.
int32_t vectorizedMismatch(Object* a, int64_t aOffset, Object* b, int64_t bOffset, int32_t length, int32_t log2Scale) {
  auto bytesAt = [](Object* base, int64_t offset) {
    return reinterpret_cast<const uint8_t*>(reinterpret_cast<uintptr_t>(base) + offset);
  };
  size_t size = size_t(length) << log2Scale;
  size_t index = mismatch(bytesAt(a, aOffset), bytesAt(b, bOffset), size);
  return index == size ? ~0 : static_cast<int32_t>(index >> log2Scale);
}

int32_t hasNegatives(Object* bytes, int32_t from, int32_t length) {
  if (!isWithin(from, length, bytes->length())) return kOutOfBounds;
  const int8_t* next = bytes->elements<int8_t>() + from;
  const int8_t* end = next + length;
  for (; next + kVectorBytes <= end; next += kVectorBytes) {
    if (_mm_movemask_epi8(loadVector(next)) != 0) return 1;
  }
  return std::any_of(next, end, [](int8_t byte) { return byte < 0; });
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
  std::copy(bytes + i, bytes + length, chars + i);
  return 0;
}

// 0 if a character does not fit a byte; those before it have been copied.
int32_t compress(Object* source, int32_t from, Object* destination, int32_t to, int32_t length) {
  int32_t copied = narrow<8>(source, from, destination, to, length);
  return copied == length || copied == kOutOfBounds ? copied : 0;
}

int32_t encodeLatin1(Object* source, int32_t from, Object* destination, int32_t to, int32_t length) {
  return narrow<8>(source, from, destination, to, length);
}

int32_t encodeAscii(Object* source, int32_t from, Object* destination, int32_t to, int32_t length) {
  return narrow<7>(source, from, destination, to, length);
}

}  // namespace moka::jit::leaves
