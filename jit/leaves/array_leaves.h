// Leaves for arrays and strings. A leaf is a C++ function that compiled code calls directly, and that never reaches a
// safepoint, so it can take raw Object pointers. Each is named after the library method whose result it gives.
//
// No array is null. Offsets and lengths are within bounds, unless a function says that it checks them.
#pragma once

#include "runtime/object/object.h"

namespace moka::jit::leaves {

inline bool isWithin(int64_t from, int64_t length, int64_t capacity) {
  return (from | length) >= 0 && from + length <= capacity;
}

int32_t bytesEqual(Object* a, Object* b);
int32_t compareLatin1(Object* a, Object* b);
int32_t hashLatin1(Object* bytes);
// Continues a hash, as Arrays.hashCode computes it, over a range of elements.
template <typename Element>
int32_t hashElements(Object* array, int32_t from, int32_t length, int32_t initial);
using HashElements = decltype(&hashElements<int32_t>);
int32_t compareUtf16(Object* a, Object* b);
// Compares two texts of the given lengths. Each is in Latin-1 (uint8_t) or in UTF-16 (uint16_t).
template <typename Char, typename OtherChar>
int32_t compareChars(Object* a, Object* b, int32_t aLength, int32_t bLength);
// Finds the pattern, which is not empty, in the text. Each is in Latin-1 (uint8_t) or in UTF-16 (uint16_t).
template <typename Char, typename PatternChar>
int32_t indexOf(Object* text, int32_t textLength, Object* pattern, int32_t patternLength, int32_t from);
int32_t indexOfLatin1Char(Object* text, int32_t character, int32_t from, int32_t end);
int32_t indexOfUtf16Char(Object* text, int32_t character, int32_t from, int32_t end);
int32_t vectorizedMismatch(Object* a, int64_t aOffset, Object* b, int64_t bOffset, int32_t length, int32_t log2Scale);

// These check their ranges, and return kOutOfBounds if one is bad. Offsets into UTF-16 text count characters,
// whether it is in a char[] or a byte[].
inline constexpr int32_t kOutOfBounds = -1;
int32_t hasNegatives(Object* bytes, int32_t from, int32_t length);
int32_t countPositives(Object* bytes, int32_t from, int32_t length);
int32_t copyChars(Object* source, int32_t from, Object* destination, int32_t to, int32_t length);
int32_t inflate(Object* source, int32_t from, Object* destination, int32_t to, int32_t length);
// These copy characters until one does not fit, and return how many they copied.
int32_t encodeLatin1(Object* source, int32_t from, Object* destination, int32_t to, int32_t length);
int32_t encodeAscii(Object* source, int32_t from, Object* destination, int32_t to, int32_t length);

}  // namespace moka::jit::leaves
