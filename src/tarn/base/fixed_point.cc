#include "tarn/base/fixed_point.h"

namespace tarn {
namespace {

// mantissa * 2^exponent, with 2^23 <= mantissa < 2^24.
struct Unpacked {
  uint32_t mantissa;
  int32_t exponent;
};

TARN_INLINE Unpacked unpack(float positive) {
  const auto bits = bit_cast<uint32_t>(positive);
  const auto biased_exponent = static_cast<int32_t>(bits >> 23);
  if (biased_exponent != 0) return {(bits & 0x7FFFFF) | 0x800000, biased_exponent - 150};
  // A weight scale of 0 counts as the least float.
  const uint32_t fraction = max(bits, uint32_t{1});
  const int32_t leading_zeros = 23 - floor_log2(fraction);
  return {fraction << leading_zeros, -149 - leading_zeros};
}

}  // namespace

Multiplier multiplier_of(float a, float b, float c, int32_t exponent) {
  const Unpacked x = unpack(a);
  const Unpacked y = unpack(b);
  const Unpacked z = unpack(c);
  const uint32_t divisor = z.mantissa;

  // Scale the product so that the quotient has exactly 31 bits.
  uint64_t dividend = uint64_t{x.mantissa} * y.mantissa << 6;
  exponent += x.exponent + y.exponent - z.exponent + 25;
  while (static_cast<uint32_t>(dividend >> 30) < divisor) {
    dividend <<= 1;
    --exponent;
  }

  // Long division a byte at a time, which keeps to 32-bit divisions.
  auto remainder = static_cast<uint32_t>(dividend >> 32);
  uint32_t quotient = 0;
  for (int32_t bit = 24; bit >= 0; bit -= 8) {
    remainder = remainder << 8 | (static_cast<uint32_t>(dividend) >> bit & 0xFF);
    quotient = quotient << 8 | remainder / divisor;
    remainder %= divisor;
  }

  // A double has 22 bits below these, so a fraction within 2^-23 of one half has become one half.
  if (2 * remainder + (divisor >> 22) >= divisor) ++quotient;
  if (quotient >> 31 != 0) return {int32_t{1} << 30, exponent + 1};
  return {static_cast<int32_t>(quotient), exponent};
}

Multiplier divided_by(Multiplier m, int32_t count) {
  if (m.shift < -31) return {};
  const int32_t bits = min(floor_log2(count), 31 + m.shift);
  // Long division of value * 2^bits, which keeps to 32-bit divisions. The remainder is below count,
  // so it has room for `room` more bits at a time.
  const int32_t room = 31 - floor_log2(count);
  const auto divisor = static_cast<uint32_t>(count);
  uint32_t quotient = m.value / divisor;
  uint32_t remainder = m.value % divisor;
  for (int32_t left = bits; left > 0; left -= room) {
    const int32_t step = min(left, room);
    remainder <<= step;
    quotient = quotient << step | remainder / divisor;
    remainder %= divisor;
  }
  return {static_cast<int32_t>(quotient), m.shift - bits};
}

int32_t rescale_wide(int64_t a, Multiplier m) {
  if (m.shift > 0) {
    const auto held = static_cast<int32_t>(clamp<int64_t>(a, -INT32_MAX, INT32_MAX));
    return rescale_saturating(held, within_32_bits(m));
  }
  if (m.shift < -62) return 0;
  const int64_t low = a & INT32_MAX;
  const int64_t high = (a >> 31) * m.value + ((low * m.value + (int64_t{1} << 30)) >> 31);
  const int64_t half = int64_t{1} << -m.shift >> 1;
  const int64_t magnitude = ((high < 0 ? -high : high) + half) >> -m.shift;
  const auto held = static_cast<int32_t>(min<int64_t>(magnitude, int32_t{1} << 30));
  return high < 0 ? -held : held;
}

}  // namespace tarn
