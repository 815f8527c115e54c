#include "tarn/base/fixed_functions.h"

namespace tarn::fixed {
namespace {

constexpr int32_t kOneQ29 = 1 << 29;
constexpr int32_t kRootOfHalf = 1518500250;

constexpr uint32_t one_plus(int32_t x) { return (uint32_t{1} << 31) + static_cast<uint32_t>(x); }

constexpr int32_t saturating_shift_left(int32_t a, int32_t bits) {
  if (a > INT32_MAX >> bits) return INT32_MAX;
  return a < INT32_MIN >> bits ? INT32_MIN : wrapping_shift_left(a, bits);
}

// 2 / d as Q29, by three Newton steps.
constexpr int32_t two_over(uint32_t d) {
  constexpr int32_t k48Over17 = 1515870810;
  constexpr int32_t kMinus32Over17 = -1010580540;
  const auto half = static_cast<int32_t>(d >> 1);
  int32_t estimate = k48Over17 + multiply_high(half, kMinus32Over17);
  for (int32_t step = 0; step < 3; ++step) {
    const int32_t error = kOneQ29 - multiply_high(half, estimate);
    estimate += saturating_shift_left(multiply_high(estimate, error), 2);
  }
  return estimate;
}

// Those of 128 to 255, which are also those of every smaller integer.
struct ByteReciprocals {
  int32_t of[128] = {};

  constexpr ByteReciprocals() {
    for (uint32_t i = 0; i < 128; ++i) of[i] = saturating_shift_left(two_over((128 + i) << 24), 1);
  }
};
constexpr ByteReciprocals kByteReciprocals;

}  // namespace

template <int32_t kBits>
int32_t exp_of_negative(int32_t x) {
  constexpr int32_t kQuarter = 1 << (kBits - 2);
  constexpr int32_t kExpOfMinusEighth = 1895147668;
  constexpr int32_t kThird = 715827883;
  // e^-1/4, e^-1/2, e^-1 and so on to e^-16.
  static constexpr int32_t kPowers[] = {1672461947, 1302514674, 790015084, 290630308,
                                        39332535,   720401,     242};
  if (x == 0) return INT32_MAX;

  // x = -1/8 + t - quarters / 4, with |t| <= 1/8. Four terms of the series give e^t - 1.
  const int32_t t = ((x & (kQuarter - 1)) << (31 - kBits)) - (1 << 28);
  const int32_t quarters = ~x >> (kBits - 2);
  const int32_t t2 = multiply_high(t, t);
  const int32_t high_terms = multiply_high(t2, t) + rounding_shift_right(multiply_high(t2, t2), 2);
  const int32_t series = t + rounding_shift_right(t2 + multiply_high(high_terms, kThird), 1);
  int32_t result = kExpOfMinusEighth + multiply_high(kExpOfMinusEighth, series);
  for (int32_t bit = 0; quarters >> bit != 0; ++bit) {
    if ((quarters >> bit & 1) != 0) result = multiply_high(result, kPowers[bit]);
  }
  return result;
}

template int32_t exp_of_negative<26>(int32_t x);
template int32_t exp_of_negative<27>(int32_t x);

int32_t reciprocal(uint32_t d) { return saturating_shift_left(two_over(d), 1); }

int32_t reciprocal_of_integer(int32_t x) {
  const uint32_t d = static_cast<uint32_t>(x) << __builtin_clz(x);
  return !kSmallCode && d << 8 == 0 ? kByteReciprocals.of[(d >> 24) - 128] : reciprocal(d);
}

int32_t logistic(int32_t x) {
  if (x == 0) return 1 << 30;
  const int32_t upper = reciprocal(one_plus(exp_of_negative<27>(x < 0 ? x : -x)));
  return x < 0 ? INT32_MAX - upper : upper;
}

// 2 / (1 + e^-2|x|) - 1. Reading x as Q26 doubles it.
int32_t tanh(int32_t x) {
  if (x == 0) return 0;
  const int32_t doubled = two_over(one_plus(exp_of_negative<26>(x < 0 ? x : -x)));
  const int32_t magnitude = saturating_shift_left(doubled - kOneQ29, 2);
  return x < 0 ? -magnitude : magnitude;
}

int32_t log(int32_t x, int32_t bits) {
  constexpr int32_t kLogOf2 = 1488522236;
  constexpr int32_t kCentre = 1805811301;    // 2^-1/4
  constexpr int32_t kCubic = 117049297;      // 11/240 / centre
  constexpr int32_t kSquare = 127690142;     // 1/20 / centre
  constexpr int32_t kConstant = 1057819769;  // 2 centre - 1 / centre
  constexpr int32_t kLinear = 638450708;     // 1/4 / centre

  // x = r / centre * 2^(quarters / 4), with r between sqrt(1/2) and 1. Either x itself shifts into
  // that range, or x * sqrt(2) does.
  const int32_t top = floor_log2(x);
  const int32_t lower_top = floor_log2(multiply_high(x, kRootOfHalf));
  const int32_t r = min(saturating_shift_left(multiply_high(x << (30 - top), kRootOfHalf), 1),
                        saturating_shift_left(x, 30 - lower_top));
  const int32_t quarters = max(4 * (top - bits) + 1, 4 * (lower_top - bits) + 3);

  // A rational function of the distance from the centre gives log(r / centre).
  const auto mean = static_cast<int32_t>((int64_t{r} + kCentre + 1) >> 1);
  const int32_t q = 2 * (r - kCentre);
  const int32_t q2 = multiply_high(q, q);
  const int32_t numerator = multiply_high(q, r) + multiply_high(multiply_high(q, q2), kCubic);
  const int32_t denominator_less_one =
      multiply_high(mean, kConstant + q + multiply_high(kSquare, q2)) + multiply_high(kLinear, q);
  const int32_t q25 =
      multiply_high(quarters * (1 << 23), kLogOf2) +
      multiply_high(rounding_shift_right(numerator, 6), reciprocal(one_plus(denominator_less_one)));
  return saturating_shift_left(q25, 1);
}

Multiplier inverse_sqrt(uint64_t x) {
  if (x <= 1) return {INT32_MAX, 0};
  // Bring x between 2^27 and 2^29 by powers of 4.
  int32_t shift = -11;
  for (; x >= 1 << 29; x >>= 2) --shift;
  const int32_t pairs = (28 - floor_log2(static_cast<uint32_t>(x))) / 2;
  shift += pairs;
  const int32_t half = rounding_shift_right(static_cast<int32_t>(x) << 2 * pairs >> 1, 1);

  // Five Newton steps from 1, in Q28: y = 3/2 y - x/2 y^3.
  int32_t y = 1 << 28;
  for (int32_t step = 0; step < 5; ++step) {
    const int32_t cube = saturating_shift_left(multiply_high(multiply_high(y, y), y), 6);
    y = saturating_shift_left(multiply_high(3 << 27, y) - multiply_high(half, cube), 3);
  }
  y = multiply_high(y, kRootOfHalf);
  return shift > 0 ? Multiplier{y << shift, 0} : Multiplier{y, shift};
}

}  // namespace tarn::fixed
