// The functions behind java.lang.Math. Every tier calls these, so all tiers give the same bits. They reach no
// safepoint, so compiled code calls them directly.
#pragma once

namespace moka::math {

double sin(double x);
double cos(double x);
double tan(double x);
double exp(double x);
double log(double x);
double log10(double x);
double sqrt(double x);
// With an exponent of 2 or 0.5 this is exactly a product or a square root, which a compiler may use instead.
double pow(double x, double y);
double fma(double x, double y, double z);
float fmaf(float x, float y, float z);

}  // namespace moka::math
