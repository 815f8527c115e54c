#include "reference/arithmetic.h"

#include <algorithm>
#include <cmath>

namespace reference {
namespace {

// A bound's stored value. TFLM divides in float here, which decides near ties.
int64_t stored_bound(float bound, Quantization quantization) {
  const float steps = std::clamp(std::round(bound / quantization.scale), -1e9F, 1e9F);
  return static_cast<int64_t>(steps) + quantization.zero_point;
}

}  // namespace

Wide divide_halves_away(Wide numerator, Wide denominator) {
  const Wide toward_zero = numerator / denominator;
  const Wide twice_the_rest = 2 * (numerator - toward_zero * denominator);
  if (twice_the_rest >= denominator) return toward_zero + 1;
  return twice_the_rest <= -denominator ? toward_zero - 1 : toward_zero;
}

Wide divide_halves_up(Wide numerator, Wide denominator) {
  const Wide away = divide_halves_away(numerator, denominator);
  const bool tie_went_down = 2 * (numerator - away * denominator) == denominator;
  return tie_went_down ? away + 1 : away;
}

Factor nearest_factor(double real) {
  Factor factor;
  factor.mantissa = std::llround(std::ldexp(std::frexp(real, &factor.exponent), 31));
  if (factor.mantissa == power_of_two(31)) return {factor.mantissa / 2, factor.exponent + 1};
  return factor;
}

Factor usable_factor(double real) {
  const Factor factor = nearest_factor(real);
  return factor.exponent < -31 ? Factor{} : factor;
}

Wide multiply(Wide value, Factor factor) {
  // Beyond these exponents any result is zero or far outside every type.
  const int up = std::clamp(factor.exponent, 0, 32);
  const int down = std::clamp(-factor.exponent, 0, 100);
  const Wide product = value * power_of_two(up) * factor.mantissa;
  return divide_halves_away(divide_halves_up(product, power_of_two(31)), power_of_two(down));
}

bool fits_32_bits(Wide value, Factor factor) {
  const Wide shifted = value * power_of_two(std::clamp(factor.exponent, 0, 32));
  return shifted >= INT32_MIN && shifted <= INT32_MAX;
}

bool changes_values(const Format& from, const Format& to) {
  if (from.quantization.zero_point != to.quantization.zero_point) return true;
  const double ratio = static_cast<double>(from.quantization.scale) / to.quantization.scale;
  const auto moves = [&](int64_t stored) {
    const auto steps = static_cast<double>(stored - from.quantization.zero_point);
    return std::round(steps * ratio) != steps;
  };
  return moves(facts_of(from.type).lowest) || moves(facts_of(from.type).highest);
}

void activate(Tensor& tensor, Activation activation) {
  if (activation == Activation::kNone) return;
  const float low = activation == Activation::kReluMinus1To1 ? -1 : 0;
  float high = INFINITY;
  if (activation == Activation::kReluMinus1To1) high = 1;
  if (activation == Activation::kRelu6) high = 6;

  for (double& value : tensor.reals) {
    if (value < low) value = low;
    if (value > high) value = high;
  }
  const int64_t stored_low = stored_bound(low, tensor.quantization);
  const int64_t stored_high = stored_bound(high, tensor.quantization);
  for (int64_t& value : tensor.integers) value = std::clamp(value, stored_low, stored_high);
}

}  // namespace reference
