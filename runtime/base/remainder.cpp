#include "runtime/base/remainder.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace moka {

// Before version 2.38, glibc's fmod takes a step for each bit by which the exponents differ. This divides the
// significands as integers, up to 63 bits at a time. Scripting languages use % on doubles for all their integers.
double doubleRemainder(double a, double b) {
  constexpr int kFractionBits = 52;
  constexpr uint64_t kLeadingOne = uint64_t{1} << kFractionBits;
  if (std::fabs(a) < std::fabs(b)) return a;
  auto x = std::bit_cast<uint64_t>(std::fabs(a));
  auto y = std::bit_cast<uint64_t>(std::fabs(b));
  auto exponent = static_cast<int>(y >> kFractionBits);
  if (!std::isfinite(a) || !std::isfinite(b) || exponent <= kFractionBits) return std::fmod(a, b);

  uint64_t divisor = y % kLeadingOne + kLeadingOne;
  uint64_t rest = x % kLeadingOne + kLeadingOne;
  int left = static_cast<int>(x >> kFractionBits) - exponent;
  do {
    int shift = std::min(left, 63);
    rest = static_cast<uint64_t>((static_cast<unsigned __int128>(rest) << shift) % divisor);
    left -= shift;
  } while (left > 0);
  auto unit = std::bit_cast<double>(static_cast<uint64_t>(exponent - kFractionBits) << kFractionBits);
  return std::copysign(static_cast<double>(static_cast<int64_t>(rest)) * unit, a);
}

// A remainder is always exact, so it fits a float again.
float floatRemainder(float a, float b) { return static_cast<float>(doubleRemainder(a, b)); }

}  // namespace moka
