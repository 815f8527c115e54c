// What each BinaryOp does with one pair of elements.
#pragma once

#include "tarn/backends/binary_loops.h"
#include "tarn/backends/portable/loops.h"
#include "tarn/base/fixed_functions.h"
#include "tarn/base/float_functions.h"

namespace tarn::portable {

template <class T>
using BitsOf = Select<sizeof(T) == 1, uint8_t,
                      Select<sizeof(T) == 2, uint16_t, Select<sizeof(T) == 4, uint32_t, uint64_t>>>;

template <BinaryOp kOp>
TARN_INLINE float combine_floats(float a, float b, ClampRange clamp_range) {
  if constexpr (kOp == BinaryOp::kAdd) return clamp_float(a + b, clamp_range);
  if constexpr (kOp == BinaryOp::kSubtract) return clamp_float(a - b, clamp_range);
  if constexpr (kOp == BinaryOp::kMultiply) return clamp_float(a * b, clamp_range);
  if constexpr (kOp == BinaryOp::kDivide) return clamp_float(a / b, clamp_range);
  if constexpr (kOp == BinaryOp::kSquaredDifference) return (a - b) * (a - b);
  if constexpr (kOp == BinaryOp::kPrelu) return a >= 0 ? a : a * b;
  if constexpr (kOp == BinaryOp::kPower) return real::power(a, b);
  if constexpr (kOp == BinaryOp::kFloorDivide) {
    // A quotient in floats can round up to the next integer.
    return static_cast<float>(__builtin_floor(double{a} / b));
  }
  if constexpr (kOp == BinaryOp::kFloorModulo) {
    const float rest = __builtin_fmodf(a, b);
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
  }
}

// For int32 and int64. Only the divisions read signs, and they would trap on lowest / -1.
template <BinaryOp kOp, class T>
TARN_INLINE T combine_integers(T a, T b) {
  const auto x = static_cast<BitsOf<T>>(a);
  const auto y = static_cast<BitsOf<T>>(b);
  if constexpr (kOp == BinaryOp::kAdd) {
    return static_cast<T>(x + y);
  } else if constexpr (kOp == BinaryOp::kSubtract) {
    return static_cast<T>(x - y);
  } else if constexpr (kOp == BinaryOp::kMultiply) {
    return static_cast<T>(x * y);
  } else if constexpr (kOp == BinaryOp::kSquaredDifference) {
    return static_cast<T>((x - y) * (x - y));
  } else if constexpr (kOp == BinaryOp::kPower) {
    if (b < 0 && a != 1 && a != -1) return 0;
    BitsOf<T> result = 1;
    for (BitsOf<T> square = x, bits = y; bits != 0; bits >>= 1, square *= square) {
      if ((bits & 1) != 0) result *= square;
    }
    return static_cast<T>(result);
  } else {
    const T quotient = b == -1 ? static_cast<T>(0 - x) : a / b;
    const auto rest = static_cast<T>(x - static_cast<BitsOf<T>>(quotient) * y);
    const bool rounded_up = rest != 0 && (rest < 0) != (b < 0);
    if (kOp == BinaryOp::kFloorModulo) return rounded_up ? rest + b : rest;
    return kOp == BinaryOp::kFloorDivide && rounded_up ? quotient - 1 : quotient;
  }
}

template <class T>
TARN_INLINE T clamp_integer(T x, ClampRange clamp_range) {
  if (clamp_range.low != INT32_MIN && x < clamp_range.low) return clamp_range.low;
  return clamp_range.high != INT32_MAX && x > clamp_range.high ? clamp_range.high : x;
}

// For a / b * m. Both are first shifted left as far as they go.
struct Divisor {
  int32_t sign;
  int32_t reciprocal;
  Multiplier m;  // With b's shift taken off.

  TARN_INLINE Divisor(int32_t b, Multiplier result) : sign(b < 0 ? -1 : 1), m(result) {
    const int32_t top = floor_log2(b * sign);
    reciprocal = fixed::reciprocal_of_integer(b * sign);
    m.shift -= top;
  }

  TARN_INLINE int32_t rescaled_quotient(int32_t a) const {
    a *= sign;
    const int32_t spare = __builtin_clrsb(a);
    const int32_t quotient = multiply_high(wrapping_shift_left(a, spare), reciprocal);
    const int32_t bits = spare - m.shift;
    if (__builtin_expect(static_cast<uint32_t>(bits - 1) >= 31, 0))
      return rescale_rarely(quotient, {m.value, -bits});
    const int32_t high = multiply_high(quotient, m.value);
    return (((high + (high >> 31)) >> (bits - 1)) + 1) >> 1;
  }

 private:
  static TARN_NOINLINE int32_t rescale_rarely(int32_t x, Multiplier m) {
    return rescale_saturating(x, within_32_bits(m));
  }
};

// a and b are less their zero points, and so is the result.
template <BinaryOp kOp, class T>
TARN_INLINE int32_t combine_quantized(int32_t a, int32_t b, const BinaryParams& p) {
  if constexpr (adds_terms(kOp)) {
    constexpr int32_t kHeadroom = 1 << headroom_of(kOp, sizeof(T));
    const int32_t x = rescale(a * kHeadroom, p.first);
    const int32_t y = rescale(b * kHeadroom, p.second);
    const int32_t sum = kOp == BinaryOp::kAdd ? x + y : x - y;
    return rescale_saturating(kOp == BinaryOp::kSquaredDifference ? sum * sum : sum, p.result);
  } else if constexpr (kOp == BinaryOp::kDivide) {
    return Divisor(b, p.result).rescaled_quotient(a);
  } else {
    if (kOp == BinaryOp::kPrelu && a >= 0) return rescale_saturating(a, p.first);
    return rescale_saturating(a * b, p.result);
  }
}

template <class T>
TARN_INLINE uint8_t outcome_of(T a, T b) {
  if (a < b) return kLess;
  if (a > b) return kGreater;
  return a == b ? kEqual : kUnordered;
}

template <class T>
TARN_INLINE uint8_t compare(T a, T b, const BinaryParams& p) {
  if constexpr (sizeof(T) > 2) {
    return outcome_of(a, b);
  } else {
    constexpr int32_t kHeadroom = 1 << headroom_of(BinaryOp::kCompare, sizeof(T));
    return outcome_of(rescale((a - p.first_zero_point) * kHeadroom, p.first),
                      rescale((b - p.second_zero_point) * kHeadroom, p.second));
  }
}

// Returns an element of the output's type.
template <BinaryOp kOp, class A, class B>
TARN_INLINE auto combine_pair(A a, B b, const BinaryParams& p) {
  if constexpr (is_extreme(kOp)) {
    // Clang 22 gets isnan wrong in Helium's vectors, so this compares the two instead.
    if constexpr (kSame<A, float>) {
      if (!(a < b || a >= b)) return a + b;
    }
    return kOp == BinaryOp::kMaximum ? max(a, b) : min(a, b);
  } else if constexpr (kOp == BinaryOp::kCompare) {
    return static_cast<uint8_t>((compare(a, b, p) & p.truth) != 0);
  } else if constexpr (kOp == BinaryOp::kLogical) {
    return static_cast<uint8_t>(p.truth >> (int{a != 0} + int{b != 0}) & 1);
  } else if constexpr (kOp == BinaryOp::kTotal) {
    return static_cast<int16_t>(a + b);
  } else if constexpr (kOp == BinaryOp::kAdd && !kSame<A, B>) {
    // Both multipliers are one half, and the sum can outgrow 32 bits.
    constexpr int64_t kHalf = 1 << (headroom_of(kOp, sizeof(B)) - 1);
    const int32_t sum = a - p.first_zero_point + b - p.second_zero_point;
    return to_quantized<B>(rescale_wide(sum * kHalf, p.result), p.zero_point, p.limits);
  } else if constexpr (kSame<A, float>) {
    return combine_floats<kOp>(a, b, p.limits);
  } else if constexpr (sizeof(A) > 2) {
    const A result = combine_integers<kOp>(a, b);
    return kOp <= BinaryOp::kDivide ? clamp_integer(result, p.limits) : result;
  } else {
    return to_quantized<A>(
        combine_quantized<kOp, A>(a - p.first_zero_point, b - p.second_zero_point, p), p.zero_point,
        p.limits);
  }
}

}  // namespace tarn::portable
