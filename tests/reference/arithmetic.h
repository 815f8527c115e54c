// The roundings of quantised arithmetic, as divisions of integers too wide to overflow.
#pragma once

#include "reference/tensor.h"

namespace reference {

using Wide = __int128;

constexpr Wide power_of_two(int exponent) { return Wide{1} << exponent; }

// For denominator > 0.
Wide divide_halves_away(Wide numerator, Wide denominator);
Wide divide_halves_up(Wide numerator, Wide denominator);

// The number mantissa * 2^(exponent - 31).
struct Factor {
  int64_t mantissa = 0;
  int exponent = 0;
};

// The nearest with a 31-bit mantissa, for real >= 0.
Factor nearest_factor(double real);

// The same, but as in TFLM, one below 2^-32 is zero.
Factor usable_factor(double real);

// Rounds twice: after the mantissa with halves up, and after the exponent with halves away from 0.
Wide multiply(Wide value, Factor factor);

// Whether `multiply` fits the 32 bits that TFLM has for it.
bool fits_32_bits(Wide value, Factor factor);

// Whether storing any value of one format in the other changes its bits.
bool changes_values(const Format& from, const Format& to);

enum class Activation { kNone, kRelu, kReluMinus1To1, kRelu6 };

// Clamps every element. A NaN stays.
void activate(Tensor& tensor, Activation activation);

}  // namespace reference
