// java.lang.Math, and the bits of Float and Double.
#include "runtime/library/math.h"

#include <cmath>
#include <limits>

#include "runtime/library/bindings.h"
#include "runtime/link/native_binding.h"

namespace moka::math {

double sin(double x) { return std::sin(x); }
double cos(double x) { return std::cos(x); }
double tan(double x) { return std::tan(x); }
double exp(double x) { return std::exp(x); }
double log(double x) { return std::log(x); }
double sqrt(double x) { return std::sqrt(x); }
double fma(double x, double y, double z) { return std::fma(x, y, z); }
float fmaf(float x, float y, float z) { return std::fma(x, y, z); }

// Java allows an error of 1 ulp, and glibc's function for doubles can be off by 1.6.
double log10(double x) { return static_cast<double>(std::log10(static_cast<long double>(x))); }

double pow(double x, double y) {
  if (y == 0) return 1;  // C gives NaN if the base is a signalling NaN.
  if (y == 2) return x * x;
  if (y == 0.5) return x == -INFINITY ? INFINITY : std::sqrt(x) + 0.0;  // The sum turns -0.0 into 0.0.
  // Java gives NaN for a base of 1 or -1 with an infinite or NaN exponent, where C gives 1.
  if (std::fabs(x) == 1 && !std::isfinite(y)) return std::numeric_limits<double>::quiet_NaN();
  return std::pow(x, y);
}

}  // namespace moka::math

namespace moka::library {
namespace {

template <auto Function>
struct Leaf;

template <typename R, typename... Args, R (*Function)(Args...)>
struct Leaf<Function> {
  static R call(Thread& /*self*/, Args... args) { return Function(args...); }
};

template <auto Function>
void bindLeaf(std::string_view name, std::string_view descriptor) {
  bindNative<Leaf<Function>::call>("java/lang/Math", name, descriptor);
}

template <typename To, typename From>
To sameBits(Thread& /*self*/, From value) {
  return std::bit_cast<To>(value);
}

}  // namespace

void bindMath() {
  bindLeaf<math::sin>("sin", "(D)D");
  bindLeaf<math::cos>("cos", "(D)D");
  bindLeaf<math::tan>("tan", "(D)D");
  bindLeaf<math::exp>("exp", "(D)D");
  bindLeaf<math::log>("log", "(D)D");
  bindLeaf<math::log10>("log10", "(D)D");
  bindLeaf<math::sqrt>("sqrt", "(D)D");
  bindLeaf<math::pow>("pow", "(DD)D");
  bindLeaf<math::fma>("fma", "(DDD)D");
  bindLeaf<math::fmaf>("fma", "(FFF)F");
  bindNative<Leaf<math::sqrt>::call>("java/lang/StrictMath", "sqrt", "(D)D");

  bindNative<sameBits<int32_t, float>>("java/lang/Float", "floatToRawIntBits");
  bindNative<sameBits<float, int32_t>>("java/lang/Float", "intBitsToFloat");
  bindNative<sameBits<int64_t, double>>("java/lang/Double", "doubleToRawLongBits");
  bindNative<sameBits<double, int64_t>>("java/lang/Double", "longBitsToDouble");
}

}  // namespace moka::library
