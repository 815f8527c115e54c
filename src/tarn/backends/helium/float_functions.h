// Activations that rest on e^x, four floats at a time. They follow base/float_functions.cc.
#pragma once

#include "tarn/backends/helium/vectors.h"
#include "tarn/base/float_functions.h"

namespace tarn::helium {

// e^x = (1 + excess) * power.
struct Exponential {
  float32x4_t excess;
  float32x4_t power;

  // For x <= 0, or NaN. Below the normal floats, the power is 0.
  TARN_INLINE explicit Exponential(float32x4_t x) {
    constexpr float kLowest = -88;
    // Compilers turn a float comparison and a selection into a maximum, which would lose a NaN. As
    // integers, the floats from kLowest down to minus infinity are one range, and NaN is outside
    // it.
    constexpr uint32_t kLowestBits = 0xC2B00000;
    constexpr uint32_t kWidth = static_cast<uint32_t>(kMinusInfinityBits) - kLowestBits;
    const uint32x4_t below = vsubq_n_u32(vreinterpretq_u32_f32(x), kLowestBits);
    x = vpselq_f32(x, vdupq_n_f32(kLowest), vcmphiq_n_u32(below, kWidth));
    const int32x4_t exponent = vcvtnq_s32_f32(vmulq_n_f32(x, real::kLog2OfE));
    const float32x4_t n = vcvtq_f32_s32(exponent);
    const float32x4_t r = vfmaq_n_f32(vfmaq_n_f32(x, n, -real::kLogOf2[0]), n, -real::kLogOf2[1]);
    float32x4_t sum = vdupq_n_f32(real::kExpSeries[0]);
    TARN_UNROLL for (size_t i = 1; i < sizeof real::kExpSeries / sizeof(float); ++i) {
      sum = vfmasq_n_f32(sum, r, real::kExpSeries[i]);
    }
    excess = vfmaq_f32(r, vmulq_f32(r, r), sum);
    power = vreinterpretq_f32_s32(vshlq_n_s32(vaddq_n_s32(exponent, 127), 23));
  }
};

// 1 / d for d from 1 to 2, by Newton's method. Helium has no vector division.
TARN_INLINE float32x4_t reciprocal(float32x4_t d) {
  float32x4_t estimate = vaddq_n_f32(vmulq_n_f32(d, -8.0F / 17), 24.0F / 17);
  TARN_UNROLL for (int32_t step = 0; step < 3; ++step) {
    estimate = vfmaq_f32(estimate, estimate, vfmasq_n_f32(vnegq_f32(d), estimate, 1));
  }
  return estimate;
}

TARN_INLINE float32x4_t logistic(float32x4_t x) {
  const Exponential parts(vnegq_f32(vabsq_f32(x)));
  const float32x4_t e = vfmaq_f32(parts.power, parts.power, parts.excess);
  const float32x4_t upper = reciprocal(vaddq_n_f32(e, 1));
  return vpselq_f32(vmulq_f32(e, upper), upper, vcmpltq_n_s32(vreinterpretq_s32_f32(x), 0));
}

TARN_INLINE float32x4_t tanh(float32x4_t x) {
  const Exponential parts(vmulq_n_f32(vabsq_f32(x), -2));
  const float32x4_t less_one = vfmaq_f32(vsubq_n_f32(parts.power, 1), parts.power, parts.excess);
  const float32x4_t size = vabsq_f32(vmulq_f32(less_one, reciprocal(vaddq_n_f32(less_one, 2))));
  return vpselq_f32(vnegq_f32(size), size, vcmpltq_n_s32(vreinterpretq_s32_f32(x), 0));
}

TARN_INLINE float32x4_t hard_swish(float32x4_t x) {
  // Where x is NaN, so is the product, whatever the gate.
  const float32x4_t gate =
      vminnmq_f32(vmaxnmq_f32(vaddq_n_f32(x, 3), vdupq_n_f32(0)), vdupq_n_f32(6));
  return vmulq_n_f32(vmulq_f32(x, gate), 1.0F / 6);
}

}  // namespace tarn::helium
