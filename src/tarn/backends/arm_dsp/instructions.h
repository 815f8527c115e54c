// The DSP extension's instructions, as functions.
#pragma once

#include "tarn/backends/portable/loops.h"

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

}  // namespace tarn::arm_dsp
