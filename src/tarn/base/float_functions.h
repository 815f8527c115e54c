// Transcendental functions that give the same bits on every machine, which no C library promises.
// Quantised results can therefore rest on them. They use only exactly rounded float operations.
#pragma once

#include "tarn/base/exact_float.h"

namespace tarn::real {

float exp(float x);
float log(float x);
float power(float x, float y);
float logistic(float x);
float tanh(float x);
float elu(float x);
float gelu(float x);
float gelu_by_tanh(float x);

// The constants behind them, which vector micro-kernels share.

constexpr float kLog2OfE = 1.44269504F;
// Its first part is short enough for any exponent to multiply exactly.
constexpr float kLogOf2[] = {0.693145752F, 1.42860682e-6F};
// Adding this rounds a small float to an integer, which is left in the low bits.
constexpr float kRounder = 12582912.0F;
// Beyond these, e^x is 0 or infinite, and e^x - 1 is -1.
constexpr float kLowestExponent = -104;
constexpr float kHighestExponent = 89;
constexpr float kNegligibleExponent = -20;
// e^r - 1 = r + r^2 times this polynomial, highest power first, for |r| <= log(2) / 2.
constexpr float kExpSeries[] = {1.0F / 5040, 1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F};

// The normal distribution's tail beyond x >= 0 is t times this polynomial in t = 1 / (1 + slope x),
// times e^(-x^2 / 2), within 10^-7 (Abramowitz and Stegun, formula 7.1.26).
constexpr float kTailSlope = 0.3275911F * 0.70710678F;
constexpr float kTailSeries[] = {1.061405429F / 2, -1.453152027F / 2, 1.421413741F / 2,
                                 -0.284496736F / 2, 0.254829592F / 2};

// The approximate GELU is x * logistic(x times this polynomial in x^2).
constexpr float kGeluSeries[] = {1.59576912F * 0.044715F, 1.59576912F};

// Their parts. `Float` is ExactFloat, or float where a compiler is welcome to fuse operations.

template <size_t kCount, class Float>
TARN_INLINE Float polynomial(const float (&coefficients)[kCount], Float x) {
  Float sum = coefficients[0];
  _Pragma("GCC unroll 8") for (size_t i = 1; i < kCount; ++i) sum = sum * x + coefficients[i];
  return sum;
}

// For -126 <= n <= 127.
TARN_INLINE float power_of_2(int32_t n) {
  return bit_cast<float>(static_cast<uint32_t>(n + 127) << 23);
}

// e^x = (1 + excess) * 2^exponent.
template <class Float>
struct Exponential {
  Float excess;
  int32_t exponent;
};

template <class Float>
TARN_INLINE Exponential<Float> exponential(Float x) {
  // Whatever `Float` is, adding kRounder and taking it away must not cancel.
  TARN_KEEP_ORDER
  const auto shifted = settled<float>(x * kLog2OfE + kRounder);
  const Float n = settled(shifted - kRounder);
  const Float r = x - n * kLogOf2[0] - n * kLogOf2[1];
  return {r + r * r * polynomial(kExpSeries, r), static_cast<int16_t>(bit_cast<uint32_t>(shifted))};
}

// Whether e^x and e^-x are normal floats. Comparing bits is faster than comparing floats.
TARN_INLINE bool has_normal_exp(float x) {
  return (bit_cast<int32_t>(x) & INT32_MAX) < bit_cast<int32_t>(86.0F);
}

template <class Float>
TARN_INLINE float normal_exp(Float x) {
  const Exponential<Float> e = exponential(x);
  return bit_cast<float>(bit_cast<int32_t, float>(1 + e.excess) + e.exponent * (1 << 23));
}

}  // namespace tarn::real
