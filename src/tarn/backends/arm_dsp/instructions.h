// The DSP extension's instructions, and TFLM's rescaling in terms of them.
#pragma once

#include "tarn/backends/portable/loops.h"

// For a function that is all assembly. GCC would otherwise give even a naked one a stack protector
// or calls to a profiler, which spoil its arguments and write to a frame that it doesn't have.
#if __has_attribute(no_stack_protector)
#define TARN_UNPROTECTED no_stack_protector
#else
#define TARN_UNPROTECTED optimize("no-stack-protector")
#endif
#define TARN_NAKED                                                    \
  __attribute__((naked, noinline, aligned(4), no_instrument_function, \
                 no_profile_instrument_function, TARN_UNPROTECTED))

namespace tarn::arm_dsp {

// Each takes two registers and gives one.
#define TARN_INSTRUCTION(name, text)                      \
  TARN_INLINE uint32_t name(uint32_t a, uint32_t b) {     \
    uint32_t result;                                      \
    __asm__(text : "=r"(result) : "r"(a), "r"(b) : "cc"); \
    return result;                                        \
  }
// The halves of a, plus bytes 0 and 2, or 1 and 3, of b.
TARN_INSTRUCTION(add_even_int8, "sxtab16 %0, %1, %2")
TARN_INSTRUCTION(add_odd_int8, "sxtab16 %0, %1, %2, ror #8")
TARN_INSTRUCTION(add_even_uint8, "uxtab16 %0, %1, %2")
TARN_INSTRUCTION(add_odd_uint8, "uxtab16 %0, %1, %2, ror #8")
TARN_INSTRUCTION(add_halves, "sadd16 %0, %1, %2")
TARN_INSTRUCTION(add_halves_saturating, "qadd16 %0, %1, %2")
TARN_INSTRUCTION(subtract_halves, "ssub16 %0, %1, %2")
// a plus or minus i * b, for complex numbers whose real parts are the low halves.
TARN_INSTRUCTION(add_times_i, "sasx %0, %1, %2")
TARN_INSTRUCTION(subtract_times_i, "ssax %0, %1, %2")
// a, plus one half of b.
TARN_INSTRUCTION(add_low_half, "sxtah %0, %1, %2")
// One half of a below the same half of b.
TARN_INSTRUCTION(low_halves, "pkhbt %0, %1, %2, lsl #16")
TARN_INSTRUCTION(high_halves, "pkhtb %0, %2, %1, asr #16")
TARN_INSTRUCTION(add_saturating, "qadd %0, %1, %2")
#undef TARN_INSTRUCTION

// Bytes 0 and 2, or 1 and 3, as two halves.
TARN_INLINE uint32_t even_int8(uint32_t bytes) {
  uint32_t halves;
  __asm__("sxtb16 %0, %1" : "=r"(halves) : "r"(bytes));
  return halves;
}
TARN_INLINE uint32_t odd_int8(uint32_t bytes) {
  uint32_t halves;
  __asm__("sxtb16 %0, %1, ror #8" : "=r"(halves) : "r"(bytes));
  return halves;
}

// Each gives sum plus something of a and b.
#define TARN_INSTRUCTION(name, text)                                           \
  TARN_INLINE int32_t name(int32_t sum, uint32_t a, uint32_t b) {              \
    int32_t result;                                                            \
    __asm__(text " %0, %1, %2, %3" : "=r"(result) : "r"(a), "r"(b), "r"(sum)); \
    return result;                                                             \
  }
TARN_INSTRUCTION(add_both_products, "smlad")
TARN_INSTRUCTION(add_byte_distances, "usada8")
// A word times a half, without the product's low 16 bits.
TARN_INSTRUCTION(add_scaled_low_half, "smlawb")
TARN_INSTRUCTION(add_scaled_high_half, "smlawt")
TARN_INSTRUCTION(add_top_word, "smmla")
TARN_INSTRUCTION(add_rounded_top_word, "smmlar")
#undef TARN_INSTRUCTION

TARN_INLINE int64_t add_both_products_wide(int64_t sum, uint32_t a, uint32_t b) {
  __asm__("smlald %Q0, %R0, %1, %2" : "+r"(sum) : "r"(a), "r"(b));
  return sum;
}

// The larger, or the smaller, in each lane.
template <class T, bool kLarger>
TARN_INLINE uint32_t extreme(uint32_t a, uint32_t b) {
  uint32_t result;
#define TARN_SELECT(subtract)                                                                 \
  if constexpr (kLarger) {                                                                    \
    __asm__(subtract " %0, %1, %2\n sel %0, %1, %2" : "=&r"(result) : "r"(a), "r"(b) : "cc"); \
  } else {                                                                                    \
    __asm__(subtract " %0, %1, %2\n sel %0, %2, %1" : "=&r"(result) : "r"(a), "r"(b) : "cc"); \
  }
  if constexpr (kSame<T, int8_t>) {
    TARN_SELECT("ssub8")
  }
  if constexpr (kSame<T, uint8_t>) {
    TARN_SELECT("usub8")
  }
  if constexpr (kSame<T, int16_t>) {
    TARN_SELECT("ssub16")
  }
#undef TARN_SELECT
  return result;
}

constexpr uint32_t in_both_halves(int32_t value) { return (value & 0xFFFF) * 0x10001U; }

template <class T>
constexpr uint32_t in_all_lanes(T value) {
  return sizeof(T) == 1 ? (value & 0xFF) * 0x01010101U : in_both_halves(value);
}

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

}  // namespace tarn::arm_dsp
