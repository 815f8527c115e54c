// Transcendental functions in fixed point. Qn is a 32-bit number with n fraction bits. Their
// series, iterations and order of roundings decide outputs' bytes, and docs/numerics.md states
// them.
#pragma once

#include "tarn/base/fixed_point.h"

namespace tarn::fixed {

// e^x as Q31, for x <= 0 as Q26 or Q27.
template <int32_t kBits>
int32_t exp_of_negative(int32_t x);

// 1 / d as Q31, for 1 <= d < 2 as an unsigned Q31.
int32_t reciprocal(uint32_t d);
// The same for x >= 1, once that is shifted left as far as it goes.
int32_t reciprocal_of_integer(int32_t x);

// From Q27 to Q31.
int32_t logistic(int32_t x);
int32_t tanh(int32_t x);

// The natural logarithm as Q26, for x >= 1 with `bits` fraction bits.
int32_t log(int32_t x, int32_t bits);

// 1 / sqrt(x) for an integer x. 0 counts as 1.
Multiplier inverse_sqrt(uint64_t x);

}  // namespace tarn::fixed
