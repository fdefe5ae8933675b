// java.lang.Math, and the bits of Float and Double.
#include "runtime/library/math.h"

#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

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

namespace {

// The natural logarithm of a number between sqrt(0.5) and sqrt(2), to several more bits than a double has. It is
// 2 * (s + s^3/3 + s^5/5 + ...) for s = (m - 1) / (m + 1), and only the first term needs those bits.
long double preciseLogNearOne(double m) {
  constexpr int kLastDivisor = 23;  // The next term is below 2^-65 of the first.
  double roughS = (m - 1) / (m + 1);
  double laterTerms = 0;
#pragma GCC unroll 16
  for (int divisor = kLastDivisor; divisor > 1; divisor -= 2)
    laterTerms = (laterTerms + 1.0 / divisor) * (roughS * roughS);
  return 2 * ((m - 1.0L) / (m + 1.0L) + roughS * laterTerms);
}

}  // namespace

// Java allows an error of 1 ulp. glibc's function for doubles can be off by 1.6, and that for long doubles is slow.
// This takes x as m * 2^k with m near 1. Where k is not small, the rounding errors of m's part are too small to matter.
double log10(double x) {
  using std::numbers::ln2_v, std::numbers::log10e, std::numbers::log10e_v;
  constexpr long double kLog10Of2 = ln2_v<long double> * log10e_v<long double>;
  constexpr double kHead = static_cast<float>(kLog10Of2);  // Short enough for its product with k to be exact.
  constexpr auto kTail = static_cast<double>(kLog10Of2 - kHead);
  constexpr int kFractionBits = 52;
  if (!std::isnormal(x) || x < 0) return static_cast<double>(std::log10(static_cast<long double>(x)));
  auto bits = std::bit_cast<int64_t>(x);
  int64_t exponent = (bits - std::bit_cast<int64_t>(std::numbers::sqrt2 / 2)) >> kFractionBits;
  auto m = std::bit_cast<double>(bits - (exponent << kFractionBits));
  auto k = static_cast<double>(exponent);
  if (std::fabs(k) > 3) return k * kHead + (k * kTail + std::log(m) * log10e);
  return static_cast<double>(k * kLog10Of2 + preciseLogNearOne(m) * log10e_v<long double>);
}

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
