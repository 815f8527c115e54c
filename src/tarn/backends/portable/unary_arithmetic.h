// What each UnaryOp does with one element. A Function is made once per call from the parameters.
#pragma once

#include "tarn/backends/portable/loops.h"
#include "tarn/backends/unary_loops.h"
#include "tarn/base/fixed_functions.h"
#include "tarn/base/float_functions.h"
#include "tarn/base/interpolation.h"

namespace tarn::portable {

template <UnaryOp kOp>
TARN_INLINE float real_function(float x) {
  if constexpr (kOp == UnaryOp::kAbs) return __builtin_fabsf(x);
  if constexpr (kOp == UnaryOp::kNegate) return -x;
  if constexpr (kOp == UnaryOp::kSquare) return x * x;
  if constexpr (kOp == UnaryOp::kSqrt) return __builtin_sqrtf(x);
  if constexpr (kOp == UnaryOp::kRsqrt) return 1 / __builtin_sqrtf(x);
  if constexpr (kOp == UnaryOp::kFloor) return __builtin_floorf(x);
  if constexpr (kOp == UnaryOp::kCeil) return __builtin_ceilf(x);
  if constexpr (kOp == UnaryOp::kRound) return __builtin_rintf(x);
  if constexpr (kOp == UnaryOp::kExp) return real::exp(x);
  if constexpr (kOp == UnaryOp::kLog) return real::log(x);
  if constexpr (kOp == UnaryOp::kSin) return __builtin_sinf(x);
  if constexpr (kOp == UnaryOp::kCos) return __builtin_cosf(x);
  if constexpr (kOp == UnaryOp::kLogistic) return real::logistic(x);
  if constexpr (kOp == UnaryOp::kTanh) return real::tanh(x);
  if constexpr (kOp == UnaryOp::kElu) return real::elu(x);
  if constexpr (kOp == UnaryOp::kGelu) return real::gelu(x);
  if constexpr (kOp == UnaryOp::kGeluByTanh) return real::gelu_by_tanh(x);
  if constexpr (kOp == UnaryOp::kSign) return x > 0 ? 1.0F : x < 0 ? -1.0F : 0.0F;
}

// The same where an integer rests on the result. Those in tarn::real are always exact.
template <UnaryOp kOp>
TARN_INLINE ExactFloat exact_function(ExactFloat x) {
  if constexpr (kOp == UnaryOp::kSqrt) {
    return exact_sqrt(x);
  } else if constexpr (kOp == UnaryOp::kRsqrt) {
    return 1 / exact_sqrt(x);
  } else if constexpr (kOp == UnaryOp::kLog) {
    return real::log(max<float>(x, 0));
  } else if constexpr (kOp == UnaryOp::kElu) {
    return x < 0 ? Exact(real::exp(x)) - 1 : x;  // TFLM rounds the exponential first.
  } else if constexpr (kOp == UnaryOp::kHardSwish) {
    return x * clamp<float>(x + 3, 0, 6) / 6;
  } else {
    return real_function<kOp>(x);
  }
}

// Dequantises, applies the real function and quantises.
template <UnaryOp kOp, class T>
struct ThroughFloats {
  const MapParams p;
  const float steps_per_unit = 1 / Exact(p.divisor);

  T operator()(T stored) const {
    const ExactFloat y =
        exact_function<kOp>(Exact(p.factor) * (stored - static_cast<int32_t>(p.offset)));
    return to_quantized<T>(round_to_int(y * steps_per_unit), p.zero_point, p.limits);
  }
};

template <UnaryOp kOp, class From, class To = From>
struct Function {
  const MapParams p;

  To operator()(From x) const {
    if constexpr (kOp == UnaryOp::kIsNonZero || kOp == UnaryOp::kIsZero) {
      return (x == 0) == (kOp == UnaryOp::kIsZero) ? 1 : 0;
    } else if constexpr (kOp == UnaryOp::kClamp) {
      if constexpr (kSame<From, float>) return clamp_float(x, p.limits);
      if constexpr (!kSame<From, float>) return to_quantized<To>(x, 0, p.limits);
    } else if constexpr (kOp == UnaryOp::kHardSwish) {
      // The same bits as exact_function's, with comparisons that needn't wait for the FPU.
      const bool is_near_zero = (bit_cast<int32_t>(x) & INT32_MAX) < bit_cast<int32_t>(3.0F);
      if (!is_near_zero && bit_cast<int32_t>(x) < 0) return x * 0;
      return x * (is_near_zero ? x + 3 : 6.0F) / 6;
    } else if constexpr (kSame<From, float>) {
      return real_function<kOp>(x);
    } else if constexpr (kOp == UnaryOp::kSign) {
      return clamp<From>(x, -1, 1);
    } else if constexpr (sizeof(From) > 2) {
      static_assert(kOp == UnaryOp::kAbs || kOp == UnaryOp::kNegate);
      return kOp == UnaryOp::kAbs && x >= 0 ? x : static_cast<To>(0 - static_cast<uint64_t>(x));
    } else {
      static_assert(kOp == UnaryOp::kAbs);
      const int32_t centred = x - static_cast<int32_t>(p.offset);
      return to_quantized<To>(rescale_saturating(max(centred, -centred), p.multiplier),
                              p.zero_point, p.limits);
    }
  }
};

template <class From, class To>
struct Function<UnaryOp::kCast, From, To> {
  const MapParams p;

  To operator()(From x) const {
    if constexpr (kSame<From, float>) {
      // The highest value of a wide type rounds up, to the first float that doesn't fit.
      if (x >= static_cast<float>(highest<To>())) return highest<To>();
      if (x <= static_cast<float>(lowest<To>())) return lowest<To>();
#if !__FINITE_MATH_ONLY__  // Or Clang warns.
      if (__builtin_isnan(x)) return 0;
#endif
    }
    return static_cast<To>(x);  // NOLINT(bugprone-signed-char-misuse)
  }
};

template <class From, class To>
struct Function<UnaryOp::kRequantize, From, To> {
  const MapParams p;

  To operator()(From stored) const {
    const int64_t x = stored - p.offset;
    const Multiplier m = p.multiplier;
    int64_t scaled = 0;
    if (sizeof(To) < 4 || m.shift <= 0) {
      scaled = rescale_wide(x, m);
    } else {
      // A left shift leaves only one rounding. With at least 2^32, any x but 0 saturates.
      const int32_t bits = 33 - min(m.shift, int32_t{33});
      scaled = (x * m.value * 4 + (int64_t{1} << bits >> 1)) >> bits;
    }
    return static_cast<To>(clamp<int64_t>(scaled + p.zero_point, lowest<To>(), highest<To>()));
  }
};

// int8 LOGISTIC and TANH, whose outputs have fixed quantisations.
template <UnaryOp kOp>
struct Squash8 {
  const MapParams p;
  const Multiplier to_q27 = multiplier_of(p.factor, 1, 1, 27);
  // Inputs this far from zero might not fit Q27.
  const int32_t reach = (15 << 27) >> clamp(to_q27.shift, int32_t{0}, int32_t{31});

  int8_t operator()(int8_t stored) const {
    const int32_t x = stored - static_cast<int32_t>(p.offset);
    if (x <= -reach) return INT8_MIN;
    if (x >= reach) return INT8_MAX;
    const int32_t q27 = rescale(x, within_32_bits(to_q27));
    const int32_t steps = kOp == UnaryOp::kTanh ? rounding_shift_right(fixed::tanh(q27), 24)
                                                : rounding_shift_right(fixed::logistic(q27), 23);
    return to_quantized<int8_t>(steps, p.zero_point, p.limits);
  }
};

// int16 LOGISTIC and TANH.
template <UnaryOp kOp>
struct Squash16 {
  // Inputs are brought to steps of 1 / (3 * 2^12), by a multiplier that is cut to 15 bits.
  Squash16(const MapParams& p) : zero_point(static_cast<int32_t>(p.offset)) {
    const auto near = [&](float power) {
      constexpr float kAbove = 1.00069339F;  // 2^0.001
      constexpr float kBelow = 1 / kAbove;
      return p.factor > power * kBelow && p.factor < power * kAbove;
    };
    float scale = p.factor;
    if (near(0x1p-12F)) scale = 0x1p-12F;
    if (kOp == UnaryOp::kTanh && near(0x1p-11F)) scale = 0x1p-11F;
    // Any larger scale saturates all but 0 as well, and any smaller one gives the middle.
    const Multiplier m = multiplier_of(clamp(scale, 0x1p-30F, 16.0F), 3, 1, 12);
    shift = max(15 - m.shift, int32_t{0});
    multiplier = m.value >> (31 - m.shift - shift);
    limit = (INT32_MAX - half()) / multiplier;
    is_limited = limit < max(INT16_MAX - zero_point, zero_point - INT16_MIN);
    addend = half() - static_cast<uint32_t>(zero_point) * multiplier;
  }

  TARN_INLINE int16_t operator()(int16_t stored) const {
    int32_t x = stored;
    if (__builtin_expect(is_limited, 0)) x = clamp(x - zero_point, -limit, limit) + zero_point;
    x = static_cast<int32_t>(static_cast<uint32_t>(x) * multiplier + addend) >> shift;
    return static_cast<int16_t>(kOp == UnaryOp::kTanh ? tanh_q15(x) : logistic_q15(x));
  }

  int32_t half() const { return static_cast<int32_t>(uint32_t{1} << shift >> 1); }

  int32_t zero_point;
  int32_t shift;
  int32_t multiplier;
  int32_t limit;
  uint32_t addend;  // It rounds, and takes the zero point off. The sum wraps back into range.
  bool is_limited;
};

struct Rsqrt8 {
  static constexpr int32_t kBits = 20;  // Of the root's fraction.

  const MapParams p;
  const Multiplier scale = within_32_bits(
      multiplier_of(1, 1, clamp<float>(exact_sqrt(p.factor) * p.divisor, 1e-30F, 1e30F), -kBits));

  int8_t operator()(int8_t stored) const {
    const int32_t x = stored - static_cast<int32_t>(p.offset);
    if (x <= 0) return INT8_MAX;
    const Multiplier root = fixed::inverse_sqrt(x);
    const int32_t inverse = rescale(1, {root.value, root.shift + kBits});
    return to_quantized<int8_t>(rescale_saturating(inverse, scale), p.zero_point, p.limits);
  }
};

// x * gate(x) in 16-bit fixed point, where the gate rises from 0 at -3 to 1 at 3.
class HardSwish8 {
 public:
  HardSwish8(const MapParams& p)
      : precise_{p},
        to_output_(in_16_bits(Exact(p.factor) / 128 / p.divisor)),
        to_gate_(in_16_bits(Exact(p.factor) / 128 / (3.0F / 32768))) {}

  int8_t operator()(int8_t stored) const {
    // The product's 16 bits are too few to be shifted left.
    if (to_output_.shift > 0) return precise_(stored);
    const MapParams& p = precise_.p;
    const int32_t x = (stored - static_cast<int32_t>(p.offset)) * 128;
    // x / 3 as Q15. The last doubling comes after the multiplier, which is below 1.
    const int32_t left = clamp(to_gate_.shift, int32_t{0}, int32_t{16});
    const int32_t third =
        left > 0
            ? saturated<int16_t>(2 * high_half(saturated<int16_t>(x * (1 << (left - 1))), to_gate_))
            : rounding_shift_right(high_half(x, to_gate_), -to_gate_.shift);
    const int32_t gate = (third + (1 << 15)) >> 1;
    const int32_t product = gate * high_half(x, to_output_) / (1 << 15);
    return to_quantized<int8_t>(rounding_shift_right(product, -to_output_.shift), p.zero_point,
                                p.limits);
  }

 private:
  static int32_t high_half(int32_t x, Multiplier m) { return (x * m.value + (1 << 14)) >> 15; }
  static Multiplier in_16_bits(float ratio) {
    const Multiplier m = multiplier_of(clamp(ratio, 1e-9F, 1e9F), 1, 1);
    return {saturated<int16_t>(((m.value >> 15) + 1) >> 1), m.shift};
  }

  ThroughFloats<UnaryOp::kHardSwish, int8_t> precise_;
  Multiplier to_output_;
  Multiplier to_gate_;
};

}  // namespace tarn::portable
