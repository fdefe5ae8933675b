// heap::copyElements. The C library's memmove will not do: its `rep movsb` lets another thread see half of an element.
//
// Every load and store here has a width that is a power of two, and begins at an element. So it covers whole elements,
// and x86 splits it, if at all, only at addresses that are multiples of 8.
#include <algorithm>
#include <cstring>

#include "runtime/object/heap.h"

namespace moka::heap {
namespace {

// One vector load or store. It is volatile, or the compiler would be free to call memmove instead.
template <size_t kWidth>
struct Chunk {
  using Value [[gnu::vector_size(kWidth), gnu::aligned(1), gnu::may_alias]] = char;
  Value value;

  [[gnu::always_inline]] void load(const char* from) { value = *reinterpret_cast<const volatile Value*>(from); }
  [[gnu::always_inline]] void store(char* to) const { *reinterpret_cast<volatile Value*>(to) = value; }
};

// Consecutive chunks. They stay in registers, so a copy can read them all before it overwrites any.
template <size_t kWidth, size_t kCount>
struct Run {
  Run<kWidth, kCount / 2> low, high;

  [[gnu::always_inline]] void load(const char* from) { low.load(from), high.load(from + kWidth * kCount / 2); }
  [[gnu::always_inline]] void store(char* to) const { low.store(to), high.store(to + kWidth * kCount / 2); }
};

template <size_t kWidth>
struct Run<kWidth, 1> : Chunk<kWidth> {};

// Copies up to 2 * kSpan bytes, as a first and a last part that may overlap.
template <size_t kWidest, size_t kSpan>
[[gnu::always_inline]] inline void copyShort(char* to, const char* from, size_t bytes) {
  if (bytes < kSpan) {
    if constexpr (kSpan > 2) copyShort<kWidest, kSpan / 2>(to, from, bytes);
    return;
  }
  constexpr size_t kWidth = std::min(kWidest, kSpan);
  Run<kWidth, kSpan / kWidth> first, last;
  first.load(from);
  last.load(from + bytes - kSpan);
  first.store(to);
  last.store(to + bytes - kSpan);
}

// The loop makes aligned stores, and leaves the ragged ends to two runs that were read before it.
template <size_t kWidth>
[[gnu::always_inline]] inline void copyInChunks(char* to, const char* from, size_t bytes) {
  constexpr size_t kChunksInTurn = 4;
  constexpr size_t kStride = kChunksInTurn * kWidth;
  if (bytes <= 2 * kStride) return copyShort<kWidth, kStride>(to, from, bytes);

  Run<kWidth, kChunksInTurn> first, last, middle;
  first.load(from);
  last.load(from + bytes - kStride);
  auto start = reinterpret_cast<uintptr_t>(to);
  if (bool overlapsFromAbove = start - reinterpret_cast<uintptr_t>(from) < bytes; overlapsFromAbove) {
    for (size_t end = bytes - (start + bytes) % kWidth; end > kStride; end -= kStride) {
      middle.load(from + end - kStride);
      middle.store(to + end - kStride);
    }
  } else {
    for (size_t offset = kWidth - start % kWidth; offset < bytes - kStride; offset += kStride) {
      middle.load(from + offset);
      middle.store(to + offset);
    }
  }
  first.store(to);
  last.store(to + bytes - kStride);
}

[[gnu::target("avx512f")]] void copyWithAvx512(char* to, const char* from, size_t bytes) {
  copyInChunks<64>(to, from, bytes);
}
[[gnu::target("avx2")]] void copyWithAvx2(char* to, const char* from, size_t bytes) {
  copyInChunks<32>(to, from, bytes);
}
void copyWithSse2(char* to, const char* from, size_t bytes) { copyInChunks<16>(to, from, bytes); }

// The processors that have AVX-512 but not VBMI2 slow their clock to use it.
const auto copyWithWidestVectors = [] {
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512vbmi2")) return copyWithAvx512;
  return __builtin_cpu_supports("avx2") ? copyWithAvx2 : copyWithSse2;
}();

}  // namespace

void copyElements(void* to, const void* from, size_t bytes) {
  bool holdsOnlyBytes = ((reinterpret_cast<uintptr_t>(to) | reinterpret_cast<uintptr_t>(from) | bytes) & 1) != 0;
  if (holdsOnlyBytes) {
    std::memmove(to, from, bytes);
  } else {
    copyWithWidestVectors(static_cast<char*>(to), static_cast<const char*>(from), bytes);
  }
}

}  // namespace moka::heap
