// Arithmetic on Scaled, the accumulator of a quantised product.
#pragma once

#include "tarn/backends/loops.h"
#include "tarn/base/exact_float.h"

namespace tarn::portable {

// Moves a large or small fraction's magnitude into the exponent, which is exact.
inline Scaled operator*(Scaled a, Scaled b) {
  TARN_KEEP_ORDER
  constexpr double kLarge = 0x1p256;
  const Scaled product{settled(a.fraction * b.fraction), a.exponent + b.exponent};
  const double magnitude = product.fraction < 0 ? -product.fraction : product.fraction;
  if (magnitude > kLarge) return {product.fraction / kLarge, product.exponent + 256};
  if (magnitude < 1 / kLarge) return {product.fraction * kLarge, product.exponent - 256};
  return product;
}

}  // namespace tarn::portable
