// Division, wide products and IEEE 754 arithmetic from 32-bit additions, shifts and products.
// They are short and exact, and make no attempt to be as fast as a vendor's.
#pragma once

#include "tarn/base/basics.h"

namespace tarn::board::soft {

inline uint64_t multiply_wide(uint32_t a, uint32_t b) {
  const uint32_t low = (a & 0xFFFF) * (b & 0xFFFF);
  const uint32_t middle = (a >> 16) * (b & 0xFFFF) + (low >> 16);
  const uint32_t other_middle = (a & 0xFFFF) * (b >> 16) + (middle & 0xFFFF);
  const uint32_t high = (a >> 16) * (b >> 16) + (middle >> 16) + (other_middle >> 16);
  return uint64_t{high} << 32 | (other_middle << 16 | (low & 0xFFFF));
}

template <class T>
struct Division {
  T quotient;
  T remainder;
};

template <class Unsigned>
Division<Unsigned> divide(Unsigned a, Unsigned b) {
  if (b == 0) __builtin_trap();
  Unsigned bit = 1;
  for (; b <= a >> 1; b <<= 1) bit <<= 1;
  Unsigned quotient = 0;
  for (; bit != 0; bit >>= 1, b >>= 1) {
    if (a < b) continue;
    a -= b;
    quotient |= bit;
  }
  return {quotient, a};
}

// Shifts right, and keeps in the lowest bit whether anything was lost.
inline uint64_t shift_sticky(uint64_t value, int32_t bits) {
  if (bits >= 64) return value != 0 ? 1 : 0;
  const uint64_t kept = value >> bits;
  return kept | (kept << bits != value ? 1 : 0);
}

// digits * 2^exponent. Unless they are zero, the digits of an operand have bit kTopBit first.
struct Real {
  static constexpr int32_t kTopBit = 62;
  enum class Kind : uint8_t { kFinite, kInfinite, kNan };

  bool negative = false;
  uint64_t digits = 0;
  int32_t exponent = 0;
  Kind kind = Kind::kFinite;

  bool is_zero() const { return kind == Kind::kFinite && digits == 0; }
  bool is_infinite() const { return kind == Kind::kInfinite; }
  bool is_nan() const { return kind == Kind::kNan; }

  Real normalized() const {
    if (digits == 0) return *this;
    const int32_t excess = 63 - __builtin_clzll(digits) - kTopBit;
    return {negative, excess > 0 ? shift_sticky(digits, excess) : digits << -excess,
            exponent + excess};
  }
};

constexpr Real kNan{false, 0, 0, Real::Kind::kNan};
constexpr Real infinity(bool negative) { return {negative, 0, 0, Real::Kind::kInfinite}; }

template <class Float>
struct Format {
  using Bits = Select<sizeof(Float) == 4, uint32_t, uint64_t>;
  static constexpr int32_t kSignBit = 8 * sizeof(Float) - 1;
  static constexpr int32_t kFractionBits = sizeof(Float) == 4 ? 23 : 52;
  static constexpr int32_t kTopField = (1 << (kSignBit - kFractionBits)) - 1;
  static constexpr int32_t kLeastExponent = 1 - kTopField / 2 - kFractionBits;
  static constexpr Bits kHiddenBit = Bits{1} << kFractionBits;
};

template <class Float>
Real unpack(Float value) {
  using F = Format<Float>;
  const auto bits = bit_cast<typename F::Bits>(value);
  const bool negative = bits >> F::kSignBit != 0;
  const auto field = static_cast<int32_t>(bits >> F::kFractionBits & F::kTopField);
  const uint64_t fraction = bits & (F::kHiddenBit - 1);
  if (field == F::kTopField) return fraction == 0 ? infinity(negative) : kNan;
  if (field == 0) return Real{negative, fraction, F::kLeastExponent}.normalized();
  constexpr int32_t kSpare = Real::kTopBit - F::kFractionBits;
  return {negative, (fraction | F::kHiddenBit) << kSpare, F::kLeastExponent + field - 1 - kSpare};
}

// Rounds to the nearest, and ties to even.
template <class Float>
Float pack(Real x) {
  using F = Format<Float>;
  using Bits = typename F::Bits;
  constexpr Bits kInfinity = F::kTopField * F::kHiddenBit;
  const Bits sign = static_cast<Bits>(x.negative) << F::kSignBit;
  if (x.is_nan()) return bit_cast<Float>(kInfinity | F::kHiddenBit >> 1);
  if (x.is_infinite()) return bit_cast<Float>(sign | kInfinity);
  if (x.is_zero()) return bit_cast<Float>(sign);
  x = x.normalized();
  const int32_t last_place = max(x.exponent + Real::kTopBit - F::kFractionBits, F::kLeastExponent);
  const int32_t field_less_one = last_place - F::kLeastExponent;
  if (field_less_one >= F::kTopField - 1) return bit_cast<Float>(sign | kInfinity);
  const uint64_t quarters = shift_sticky(x.digits, last_place - x.exponent - 2);
  const auto rounded = static_cast<Bits>((quarters + 1 + (quarters >> 2 & 1)) >> 2);
  // The hidden bit, and any carry from the rounding, add to the exponent's field.
  return bit_cast<Float>(sign |
                         ((static_cast<Bits>(field_less_one) << F::kFractionBits) + rounded));
}

inline Real negated(Real x) {
  x.negative = !x.negative;
  return x;
}

inline Real add(Real a, Real b) {
  if (a.is_nan() || b.is_nan()) return kNan;
  if (a.is_infinite()) return b.is_infinite() && a.negative != b.negative ? kNan : a;
  if (b.is_infinite()) return b;
  if (a.is_zero()) return b.is_zero() ? Real{a.negative && b.negative} : b;
  if (b.is_zero()) return a;
  if (a.exponent < b.exponent || (a.exponent == b.exponent && a.digits < b.digits)) swap(a, b);
  const uint64_t smaller = shift_sticky(b.digits, a.exponent - b.exponent);
  const uint64_t digits = a.negative == b.negative ? a.digits + smaller : a.digits - smaller;
  return {a.negative && digits != 0, digits, a.exponent};
}

inline Real multiply(Real a, Real b) {
  const bool negative = a.negative != b.negative;
  if (a.is_nan() || b.is_nan()) return kNan;
  if (a.is_infinite() || b.is_infinite()) {
    return a.is_zero() || b.is_zero() ? kNan : infinity(negative);
  }
  const auto a_low = static_cast<uint32_t>(a.digits);
  const auto b_low = static_cast<uint32_t>(b.digits);
  uint64_t digits = multiply_wide(a.digits >> 32, b.digits >> 32);
  if ((a_low | b_low) != 0) {  // Never for floats.
    const uint64_t low = multiply_wide(a_low, b_low);
    const uint64_t middle =
        multiply_wide(a.digits >> 32, b_low) + multiply_wide(a_low, b.digits >> 32) + (low >> 32);
    digits = (digits + (middle >> 32)) | (static_cast<uint32_t>(low | middle) != 0 ? 1 : 0);
  }
  return {negative, digits, a.exponent + b.exponent + 64};
}

inline Real divide(Real a, Real b) {
  constexpr int32_t kQuotientBits = 58;
  const bool negative = a.negative != b.negative;
  if (a.is_nan() || b.is_nan()) return kNan;
  if (a.is_infinite()) return b.is_infinite() ? kNan : infinity(negative);
  if (b.is_infinite()) return {negative};
  if (b.is_zero()) return a.is_zero() ? kNan : infinity(negative);
  uint64_t quotient = 0;
  for (int32_t bit = 0; bit < kQuotientBits; ++bit, a.digits <<= 1) {
    const bool fits = a.digits >= b.digits;
    if (fits) a.digits -= b.digits;
    quotient = quotient << 1 | (fits ? 1 : 0);
  }
  return {negative, quotient | (a.digits != 0 ? 1 : 0),
          a.exponent - b.exponent - kQuotientBits + 1};
}

inline Real from_integer(int64_t value) {
  return {value < 0, static_cast<uint64_t>(value < 0 ? -value : value)};
}

// For a magnitude below 2^32.
inline int64_t truncated(Real x) {
  const auto magnitude =
      static_cast<int64_t>(x.exponent <= -64 || x.exponent > 0 ? 0 : x.digits >> -x.exponent);
  return x.negative ? -magnitude : magnitude;
}

}  // namespace tarn::board::soft
