// The processor's floating-point mode, in the register MXCSR. Java needs a mode that rounds to nearest, keeps subnormal
// numbers and never traps, but native code may set any other. So Java's mode is restored wherever a thread passes from
// native code to Java.
#pragma once

#include <emmintrin.h>

namespace moka {

inline constexpr unsigned kJavaFloatMode = _MM_MASK_MASK;

// Ignores the status bits, which only record past exceptions.
inline bool isJavaFloatMode(unsigned mode) { return (mode & ~_MM_EXCEPT_MASK) == kJavaFloatMode; }

// Switches to Java's mode, and returns the mode that was in force.
inline unsigned resetFloatMode() {
  unsigned mode = _mm_getcsr();
  if (!isJavaFloatMode(mode)) [[unlikely]]
    _mm_setcsr(kJavaFloatMode);
  return mode;
}

// Reading MXCSR takes AMD's processors some 15 cycles, which would double the cost of a short native call. They add
// subnormal numbers at full speed, though, so a sum reveals the mode sooner. Intel's are the other way round.
inline bool probesFloatMode() { return __builtin_cpu_is("amd"); }

// Four sums, whose results in Java's mode are `expected`. Any other way of rounding changes one of the first two, and
// dropping subnormal numbers changes the third. A mode that traps is put right only when it does: see faults.cpp.
struct FloatProbe {
  __m128 left{1, 1, 0x1p-140F, 0};
  __m128 right{0x3p-25F, 0x1p-25F, 0x1p-140F, 0};
  __m128 expected{1 + 0x1p-23F, 1, 0x1p-139F, 0};
};
inline constexpr FloatProbe kFloatProbe;

// Switches to Java's mode after a call of native code.
inline void restoreFloatMode() {
  if (probesFloatMode()) {
    __m128 sums = kFloatProbe.left;
    asm volatile("addps %1, %0" : "+x"(sums) : "x"(kFloatProbe.right));
    __m128i agree = _mm_cmpeq_epi32(_mm_castps_si128(sums), _mm_castps_si128(kFloatProbe.expected));
    if (_mm_movemask_epi8(agree) == 0xFFFF) [[likely]]
      return;
  }
  resetFloatMode();
}

// Switches to Java's mode for a call from native code into Java, and gives the caller its own mode back afterwards.
class JavaFloatScope {
 public:
  JavaFloatScope() = default;
  ~JavaFloatScope() {
    if (!isJavaFloatMode(outerMode_)) [[unlikely]]
      _mm_setcsr(outerMode_);
  }
  JavaFloatScope(const JavaFloatScope&) = delete;
  JavaFloatScope& operator=(const JavaFloatScope&) = delete;

 private:
  const unsigned outerMode_ = resetFloatMode();
};

}  // namespace moka
