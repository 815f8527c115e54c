// TFLM's rescaling, in terms of the DSP extension's instructions.
#pragma once

#include "tarn/backends/arm_dsp/instructions.h"

namespace tarn::arm_dsp {

// Whether Shrink can apply the multiplier: it is normalised, and below one half. Nearly all of a
// real model's are.
constexpr bool shrinks(Multiplier m) { return m.shift < 0 && m.value >= 1 << 30; }

// tarn::rescale in three instructions, all but its final rounding shift by one bit. saturated_half
// does that shift as it saturates.
struct Shrink {
  uint32_t doubled;  // Read as signed, it is 2^32 too little, which adding x makes up for.
  int32_t bits;

  TARN_INLINE explicit Shrink(Multiplier m)
      : doubled(static_cast<uint32_t>(m.value) << 1), bits(~m.shift) {}
  Shrink() = default;

  // (twice(x) + 1) >> 1 is rescale(x). Subtracting 1 from negative values makes their halves round
  // away from zero.
  TARN_INLINE int32_t twice(int32_t x) const {
    const int32_t high = add_rounded_top_word(x, x, doubled);
    return shifted(wrapping_add(high, high >> 31));
  }

  // The same for rescale_once.
  TARN_INLINE int32_t twice_unrounded(int32_t x) const {
    return shifted(add_top_word(x, x, doubled));
  }

 private:
  // The multiplier 0 has -1 bits. The instruction takes that as 255, which leaves only the sign.
  TARN_INLINE int32_t shifted(int32_t x) const {
    int32_t result;
    __asm__("asr %0, %1, %2" : "=r"(result) : "r"(x), "r"(bits));
    return result;
  }
};

// (twice + addend) / 2, rounded down and held to the range of T.
template <class T>
TARN_INLINE int32_t saturated_half(int32_t twice, int32_t addend) {
  int32_t result;
  __asm__("ssat %0, %2, %1, asr #1"
          : "=r"(result)
          : "r"(add_saturating(twice, addend)), "I"(8 * sizeof(T)));
  return result;
}

// Finishes Shrink's rounding, adds the zero point and saturates. With kNarrow, the clamp range is
// narrower than T's.
template <class T, bool kNarrow>
struct ToElement {
  int32_t addend;
  ClampRange clamp_range;

  TARN_INLINE ToElement(int32_t zero_point, ClampRange range)
      : addend(2 * zero_point + 1), clamp_range(range) {}

  TARN_INLINE T operator()(int32_t twice) const {
    const int32_t result = saturated_half<T>(twice, addend);
    return static_cast<T>(kNarrow ? clamp(result, clamp_range.low, clamp_range.high) : result);
  }
};

// Shrink::twice and then saturated_half, in assembly.
// clang-format off
#define TARN_TO_INT8(x, doubled, bits, addend)                                   \
  "smmlar " x ", " x ", " doubled ", " x "\n add " x ", " x ", " x ", asr #31\n" \
  "asrs " x ", " bits "\n qadd " x ", " x ", " addend "\n ssat " x ", #8, " x ", asr #1\n"
// The same where only results from the zero point up matter, and is_rectifiable holds. It takes
// twice the sum, the multiplier as it is, and the addend shifted left by `bits`.
#define TARN_TO_RECTIFIED_INT8(x, multiplier, bits, addend) \
  "smmlar " x ", " x ", " multiplier ", " addend "\n asr " x ", " bits "\n ssat " x ", #8, " x ", asr #1\n"
// clang-format on

}  // namespace tarn::arm_dsp
