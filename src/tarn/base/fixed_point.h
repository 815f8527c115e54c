// The integer arithmetic of quantised operators. Every rounding here is TFLM's, and
// docs/numerics.md states each one.
#pragma once

#include "tarn/base/basics.h"

namespace tarn {

// The real number value * 2^(shift - 31).
struct Multiplier {
  int32_t value = 0;
  int32_t shift = 0;
};

// a * b / c * 2^exponent for positive finite floats, rounded first to a double and then to 31 bits.
// It is worked out in integers, so it needs no soft double and is the same on every machine.
// The shift is not limited: see within_32_bits.
Multiplier multiplier_of(float a, float b, float c, int32_t exponent = 0);

// What 32-bit micro-kernels can apply. A smaller multiplier takes any int32 to 0, and a larger one
// takes any value but 0 past the limits of a quantised type.
constexpr Multiplier within_32_bits(Multiplier m) {
  return m.shift < -31 ? Multiplier{} : Multiplier{m.value, min(m.shift, int32_t{30})};
}

// Folds a mean's division by `count` into its multiplier.
Multiplier divided_by(Multiplier m, int32_t count);

// Two's complement arithmetic, for sums that a hostile bias can overflow.
constexpr int32_t wrapping_add(int32_t a, int32_t b) {
  return static_cast<int32_t>(static_cast<uint32_t>(a) + static_cast<uint32_t>(b));
}

constexpr int32_t wrapping_subtract(int32_t a, int32_t b) {
  return static_cast<int32_t>(static_cast<uint32_t>(a) - static_cast<uint32_t>(b));
}

constexpr int32_t wrapping_shift_left(int32_t a, int32_t bits) {
  return static_cast<int32_t>(static_cast<uint32_t>(a) << bits);
}

// a * b / 2^31. Halves round up. The two must not both be INT32_MIN.
constexpr int32_t multiply_high(int32_t a, int32_t b) {
  return static_cast<int32_t>((int64_t{a} * b + (int64_t{1} << 30)) >> 31);
}

// a / 2^bits for 0 <= bits <= 31. Halves round away from zero.
constexpr int32_t rounding_shift_right(int32_t a, int32_t bits) {
  const auto bits_of_a = static_cast<uint32_t>(a);
  const uint32_t magnitude = a < 0 ? 0 - bits_of_a : bits_of_a;
  const uint32_t rounded = (magnitude + (uint32_t{1} << bits >> 1)) >> bits;
  return static_cast<int32_t>(a < 0 ? 0 - rounded : rounded);
}

// a * m with the two roundings above. A left shift wraps, as it does in TFLM's convolutions.
constexpr int32_t rescale(int32_t a, Multiplier m) {
  const int32_t left = max(m.shift, int32_t{0});
  return rounding_shift_right(multiply_high(wrapping_shift_left(a, left), m.value), left - m.shift);
}

// Values beyond this would wrap in rescale. Held to it, they still give over 2^27.
constexpr int32_t rescale_limit(Multiplier m) { return INT32_MAX >> max(m.shift, int32_t{0}); }

constexpr int32_t rescale_saturating(int32_t a, Multiplier m) {
  return rescale(clamp(a, -rescale_limit(m), rescale_limit(m)), m);
}

// The same roundings for |a| < 2^60 and any shift. Results beyond 2^27 are only known to be so.
int32_t rescale_wide(int64_t a, Multiplier m);

// Halves round away from zero. NaN gives 0, and magnitudes are held to 2^24.
inline int32_t round_to_int(float value) {
  // It works on the bits, because Clang 22 gets tests for NaN wrong in Helium's vectors.
  constexpr int32_t kLimit = 0x4B800000;
  // Adding a full half would take the float just below one half up to 1.
  constexpr float kAlmostHalf = 0.49999997F;
  const auto bits = bit_cast<int32_t>(value);
  const int32_t size = bits & INT32_MAX;
  const int32_t held = min(size, kLimit) & ~((kInfinityBits - size) >> 31);
  const auto rounded = static_cast<int32_t>(bit_cast<float>(held) + kAlmostHalf);
  return bits < 0 ? -rounded : rounded;
}

// Divides by multiplying. Exact for 0 <= x < 2^31: with 2^(l-1) < d <= 2^l, the multiplier exceeds
// 2^(31+l) / d by at most 1, so the product overshoots x / d by less than 2^-l <= 1 / d.
class Divider {
 public:
  // `largest` bounds the dividends. Where largest * d < 2^31 the same argument holds with l = 0,
  // which spares small cores a 64-bit division.
  constexpr Divider(int32_t d, int32_t largest)
      : shift_(d == 1 || int64_t{largest} * d <= INT32_MAX ? 31 : 32 + floor_log2(d - 1)),
        multiplier_(shift_ == 31 ? (uint32_t{1} << 31) / static_cast<uint32_t>(d) + 1
                                 : static_cast<uint32_t>((uint64_t{1} << shift_) / d + 1)) {}

  constexpr uint32_t operator()(uint32_t x) const {
    return static_cast<uint32_t>(uint64_t{x} * multiplier_ >> 31) >> (shift_ - 31);
  }
  constexpr int32_t shift() const { return shift_; }
  constexpr uint32_t multiplier() const { return multiplier_; }

 private:
  int32_t shift_;
  uint32_t multiplier_;
};

// An average of a few elements of type T, by one signed multiplication: x / count, halves away from
// zero, is x * multiplier / 2^kBits, halves up. The multiplier exceeds 2^kBits / count by at most
// 1, which moves the quotient away from zero by at most |x| / 2^kBits. That settles halves, and
// changes nothing else while it is below 1 / (2 * count).
template <class T, int32_t kBits>
struct SmallDivider {
  using Word = Select<(kBits < 16), int16_t, int32_t>;

  static constexpr bool takes(int32_t count) { return count >= kMinCount && count <= kMaxCount; }

  static constexpr Word multiplier(int32_t count) {
    // 2^kBits - count fits 32 bits, where 2^kBits may not.
    return static_cast<Word>((static_cast<uint32_t>(kOne) - count) / count + 2);
  }

  static constexpr int64_t kOne = int64_t{1} << kBits;
  // The quotient fits T, so 2 * |x| < kReach * count.
  static constexpr int64_t kReach = 2 * max<int64_t>(highest<T>(), -int64_t{lowest<T>()}) + 1;
  // For fewer, the multiplier doesn't fit a Word.
  static constexpr auto kMinCount = static_cast<int32_t>(kOne / highest<Word>() + 1);
  static constexpr int32_t kMaxCount = [] {
    int32_t count = 0;
    while (kReach * (count + 1) * (count + 1) <= kOne) ++count;
    return count;
  }();
};

}  // namespace tarn
