#include "tarn/base/no_fusing.h"
//
#include "tarn/base/float_functions.h"

namespace tarn::real {
namespace {

// e^x - 1 for x <= 0, as precise near 0 as elsewhere.
ExactFloat exp_less_one(ExactFloat x) {
  if (x < kNegligibleExponent) return -1;
  const Exponential<ExactFloat> e = exponential(x);
  const ExactFloat power = power_of_2(e.exponent);
  return power * e.excess + (power - 1);
}

}  // namespace

float exp(float x) {
  if (has_normal_exp(x)) return normal_exp(Exact(x));
  const auto e = exponential(Exact(clamp(x, kLowestExponent, kHighestExponent)));
  // In two halves, so that the result can overflow or be subnormal.
  const int32_t half = e.exponent >> 1;
  return (1 + e.excess) * power_of_2(half) * power_of_2(e.exponent - half);
}

float log(float x) {
  if (x == 0) return lowest<float>();
  if (x < 0) return kFloatNan;
  if (!is_finite(x)) return x;
  const bool subnormal = x < power_of_2(-126);
  const auto bits = bit_cast<int32_t>(subnormal ? x * power_of_2(24) : x);

  // x = m * 2^exponent, with m between sqrt(1/2) and sqrt(2). log(m) is 2 atanh(s).
  const int32_t exponent = (bits - bit_cast<int32_t>(0.70710678F)) >> 23;
  const ExactFloat m = bit_cast<float>(bits - exponent * (1 << 23));
  const ExactFloat s = (m - 1) / (m + 1);
  constexpr float kSeries[] = {2.0F / 9, 2.0F / 7, 2.0F / 5, 2.0F / 3, 2};
  const ExactFloat n = static_cast<float>(subnormal ? exponent - 24 : exponent);
  return n * kLogOf2[0] + (n * kLogOf2[1] + s * polynomial(kSeries, s * s));
}

// No integer rests on this one.
float power(float x, float y) {
  constexpr float kMaxFactors = 16;
  constexpr float kLeastEven = 1 << 24;  // Every float from here on is an even integer.
  const float times = __builtin_fabsf(y);
  if (x == 1 || y == 0) return 1;
  if (!(x < y || x >= y)) return x + y;  // One is NaN.
  const int32_t whole = times < kLeastEven ? static_cast<int32_t>(times) : 0;
  const bool is_integer = times >= kLeastEven || static_cast<float>(whole) == times;
  if (is_integer && times <= kMaxFactors) {
    // Small powers of small integers come out exactly.
    float result = 1;
    float square = y < 0 ? 1 / x : x;
    for (int32_t bits = whole; bits != 0; bits >>= 1, square *= square) {
      if ((bits & 1) != 0) result *= square;
    }
    return result;
  }
  if (x < 0 && !is_integer && is_finite(x)) return kFloatNan;
  const float magnitude = x == -1 ? 1 : exp(y * log(__builtin_fabsf(x)));
  return is_integer && whole % 2 != 0 && bit_cast<int32_t>(x) < 0 ? -magnitude : magnitude;
}

float logistic(float x) {
  const ExactFloat negative = -__builtin_fabsf(x);
  const float e = has_normal_exp(x) ? normal_exp(negative) : exp(negative);
  return (bit_cast<int32_t>(x) < 0 ? e : 1) / (1 + Exact(e));
}

float tanh(float x) {
  const ExactFloat m = exp_less_one(-2 * Exact(__builtin_fabsf(x)));
  return __builtin_copysignf(m / (2 + m), x);
}

float elu(float x) { return x < 0 ? exp_less_one(x) : Exact(x); }

float gelu(float x) {
  const ExactFloat t = 1 / (1 + kTailSlope * Exact(__builtin_fabsf(x)));
  const ExactFloat tail = t * polynomial(kTailSeries, t) * exp(-0.5F * Exact(x) * x);
  return x * (x < 0 ? tail : 1 - tail);
}

float gelu_by_tanh(float x) {
  return Exact(x) * logistic(x * polynomial(kGeluSeries, Exact(x) * x));
}

}  // namespace tarn::real
