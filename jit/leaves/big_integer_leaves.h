// BigInteger's inner loops, in 64-bit words. A number is an int[] with its most significant part first. The library
// has checked every length.
#pragma once

#include "runtime/object/object.h"

namespace moka::jit::leaves {

// Writes the xLength + yLength ints of x * y to `product`.
void multiply(Object* x, int32_t xLength, Object* y, int32_t yLength, Object* product);

// Computes a * b / 2^(32 * length) mod `modulus`. The length is even, and `inverse` is -1 / modulus mod 2^64.
void montgomeryMultiply(Object* a, Object* b, Object* modulus, int32_t length, uint64_t inverse, Object* product);

}  // namespace moka::jit::leaves
