#include "runtime/library/bulk_memory.h"

#include <cstring>

#include "runtime/base/x86/instructions.h"

namespace moka::library {
namespace {

constexpr size_t kMinStringStoreWords = 32;  // Below this, cpu::storeWords() is slower than a loop.

// Stores one unit of the pattern, and advances `at`. The store is volatile, or else the C++ compiler could turn the
// loop into memset, which may write byte by byte.
template <typename Unit>
void storeUnit(char*& at, uint64_t pattern) {
  *reinterpret_cast<volatile Unit*>(at) = static_cast<Unit>(pattern);
  at += sizeof(Unit);
}

// Stores one unit if that brings `at` to the next larger alignment, and there is room for it.
template <typename Unit>
void storeToAlign(char*& at, const char* end, uint64_t pattern) {
  bool isMisaligned = (reinterpret_cast<uintptr_t>(at) & sizeof(Unit)) != 0;
  if (isMisaligned && static_cast<size_t>(end - at) >= sizeof(Unit)) storeUnit<Unit>(at, pattern);
}

uint16_t swapped(uint16_t value) { return __builtin_bswap16(value); }
uint32_t swapped(uint32_t value) { return __builtin_bswap32(value); }
uint64_t swapped(uint64_t value) { return __builtin_bswap64(value); }

template <typename Element>
void copySwappedElements(char* to, const char* from, size_t bytes) {
  auto copyAt = [&](size_t offset) {
    Element element;
    std::memcpy(&element, from + offset, sizeof(Element));
    element = swapped(element);
    std::memcpy(to + offset, &element, sizeof(Element));
  };
  bool overlapsFromAbove = reinterpret_cast<uintptr_t>(to) - reinterpret_cast<uintptr_t>(from) < bytes;
  if (overlapsFromAbove) {
    for (size_t end = bytes; end >= sizeof(Element); end -= sizeof(Element)) copyAt(end - sizeof(Element));
  } else {
#pragma GCC unroll 8  // A turn with one element spends half its time on the jump.
    for (size_t offset = 0; offset < bytes; offset += sizeof(Element)) copyAt(offset);
  }
}

}  // namespace

void fillUntorn(char* start, size_t bytes, uint8_t value) {
  uint64_t pattern = value * uint64_t{0x0101010101010101};
  char* at = start;
  const char* end = start + bytes;
  storeToAlign<uint8_t>(at, end, pattern);
  storeToAlign<uint16_t>(at, end, pattern);
  storeToAlign<uint32_t>(at, end, pattern);
  if (size_t words = (end - at) / sizeof(uint64_t); words >= kMinStringStoreWords) {
    at = cpu::storeWords(at, words, pattern);
  }
  while (end - at >= 8) storeUnit<uint64_t>(at, pattern);
  if (end - at >= 4) storeUnit<uint32_t>(at, pattern);
  if (end - at >= 2) storeUnit<uint16_t>(at, pattern);
  if (end - at >= 1) storeUnit<uint8_t>(at, pattern);
}

void copySwapped(char* to, const char* from, size_t bytes, size_t elementSize) {
  if (elementSize == 2) return copySwappedElements<uint16_t>(to, from, bytes);
  if (elementSize == 4) return copySwappedElements<uint32_t>(to, from, bytes);
  copySwappedElements<uint64_t>(to, from, bytes);
}

}  // namespace moka::library
