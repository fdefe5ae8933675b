// The processor's floating-point mode. Java rounds to nearest, keeps subnormal numbers and never traps, while native
// code may set MXCSR as it likes. So the mode is put right wherever a thread comes from native code to Java.
#pragma once

#include <xmmintrin.h>

namespace moka {

inline constexpr unsigned kJavaFloatMode = _MM_MASK_MASK;

// The bits that only record past exceptions do not count.
inline bool isJavaFloatMode(unsigned mode) { return (mode & ~_MM_EXCEPT_MASK) == kJavaFloatMode; }

// Returns the mode that was in force.
inline unsigned resetFloatMode() {
  unsigned mode = _mm_getcsr();
  if (!isJavaFloatMode(mode)) [[unlikely]]
    _mm_setcsr(kJavaFloatMode);
  return mode;
}

// Around a call of Java code, whose caller then gets its own mode back.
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
