// The optional instruction sets of the processor that we run on, as far as the flags depend on them.
#pragma once

namespace moka::cpu {

// The widest vector extension, numbered as by -XX:UseAVX: 0 for SSE only, 1 for AVX, 2 for AVX2 and 3 for AVX-512.
inline int highestAvxLevel() {
  if (__builtin_cpu_supports("avx512f")) return 3;
  if (__builtin_cpu_supports("avx2")) return 2;
  return __builtin_cpu_supports("avx") ? 1 : 0;
}

// The size of a vector register at one of those levels.
inline int vectorBytesAt(int avxLevel) {
  if (avxLevel == 3) return 64;
  return avxLevel > 0 ? 32 : 16;
}

inline bool hasFusedMultiplyAdd() { return __builtin_cpu_supports("fma"); }

}  // namespace moka::cpu
