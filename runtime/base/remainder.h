// Java's % on floating-point numbers, which is C's fmod. Every tier calls these.
#pragma once

namespace moka {

double doubleRemainder(double a, double b);
float floatRemainder(float a, float b);

}  // namespace moka
