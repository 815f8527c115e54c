// Quantises floats to bytes.
#pragma once

#include "tarn/backends/loops.h"
#include "tarn/backends/word/rescale.h"
#include "tarn/base/exact_float.h"

namespace tarn::word {

// Divides floats in fixed point, since most of these cores do that in a library call of a hundred
// instructions or more. The few quotients that are very large or very near a half go there anyway.
class Quantizer {
 public:
  // Zero, subnormal and non-finite inputs must be far from the scale.
  static bool takes(float scale) {
    const int32_t exponent = bit_cast<int32_t>(scale) >> 23;
    return exponent >= 20 && exponent < 240;
  }

  explicit Quantizer(const MapParams& p)
      : scale_(p.factor),
        exponent_(bit_cast<int32_t>(p.factor) >> 23),
        reciprocal_(static_cast<int32_t>(((int64_t{1} << 54) - 1) /
                                         mantissa_of(bit_cast<int32_t>(p.factor)))),
        zero_point_(p.zero_point),
        limits_(p.limits) {}

  TARN_INLINE int32_t operator()(int32_t bits) const {
    // The quotient is below 2^9, and has 16 bits of fraction. It is within 4 of the float's.
    const int32_t shift = 13 + exponent_ - (bits >> 23 & 0xFF);
    if (__builtin_expect(shift >= 5, 1)) {
      const int32_t quotient =
          high_word(mantissa_of(bits) << 7, reciprocal_) >> min(shift, int32_t{31});
      const int32_t rounded = (quotient + 0x8000 - 4) >> 16;
      if (__builtin_expect(rounded == (quotient + 0x8000 + 4) >> 16, 1))
        return finish(bits < 0 ? -rounded : rounded);
    }
    return finish(round_to_int(Exact(bit_cast<float>(bits)) / scale_));
  }

 private:
  static TARN_INLINE int32_t mantissa_of(int32_t bits) { return (bits & 0x7FFFFF) | 0x800000; }
  TARN_INLINE int32_t finish(int32_t x) const {
    return clamp(x + zero_point_, limits_.low, limits_.high);
  }

  float scale_;
  int32_t exponent_;
  int32_t reciprocal_;
  int32_t zero_point_;
  ClampRange limits_;
};

}  // namespace tarn::word
