// The processor's floating-point mode, in the register MXCSR. Java needs a mode that rounds to nearest, keeps subnormal
// numbers and never traps, but native code may set any other. So Java's mode is restored wherever a thread passes from
// native code to Java.
#pragma once

#include <xmmintrin.h>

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
