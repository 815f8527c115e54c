// Exact division, halves away from zero, with only 32-bit products. The quotient must fit `To`.
#pragma once

#include "tarn/base/fixed_point.h"

namespace tarn::word {

// For counts of 2, 4, 8 and so on.
class ShiftDivider {
 public:
  static constexpr bool takes(int32_t count) { return count > 1 && (count & (count - 1)) == 0; }
  explicit ShiftDivider(int32_t count) : half_(count >> 1), shift_(floor_log2(count)) {}

  TARN_INLINE int32_t operator()(int32_t x) const { return (x + half_ + (x >> 31)) >> shift_; }

 private:
  int32_t half_;
  int32_t shift_;
};

// For small counts. kShift leaves room for the quotient in a 32-bit product.
template <class To>
class MultiplyingDivider {
 public:
  static constexpr int32_t kShift = kSame<To, int8_t> ? 23 : 22;
  using Small = SmallDivider<To, kShift>;

  static constexpr bool takes(int32_t count) { return sizeof(To) == 1 && Small::takes(count); }
  explicit MultiplyingDivider(int32_t count) : multiplier_(Small::multiplier(count)) {}

  TARN_INLINE int32_t operator()(int32_t x) const {
    return (x * multiplier_ + (int32_t{1} << (kShift - 1))) >> kShift;
  }
  int32_t multiplier() const { return multiplier_; }

 private:
  int32_t multiplier_;
};

// Estimates from the leading 16 bits, which is never too high and at most 3 too low, and then
// counts up by the remainder.
class CorrectingDivider {
 public:
  static constexpr bool takes(int32_t count) { return count <= UINT16_MAX; }
  explicit CorrectingDivider(int32_t count)
      : count_(count),
        shift_(floor_log2(count)),
        reciprocal_((uint32_t{1} << (16 + shift_)) / count_) {}

  TARN_INLINE int32_t operator()(int32_t x) const {
    const auto bits = static_cast<uint32_t>(x);
    const uint32_t dividend = (x < 0 ? 0 - bits : bits) + count_ / 2;
    uint32_t quotient = (dividend >> shift_) * reciprocal_ >> 16;
    for (uint32_t rest = dividend - quotient * count_; rest >= count_; rest -= count_) ++quotient;
    return static_cast<int32_t>(x < 0 ? 0 - quotient : quotient);
  }

 private:
  uint32_t count_;
  int32_t shift_;
  uint32_t reciprocal_;
};

}  // namespace tarn::word
