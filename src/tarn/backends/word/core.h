// What differs between the cores that this back end serves.
#pragma once

#include "tarn/backends/xtensa_config.h"
#include "tarn/base/basics.h"

// Armv6-M and Armv8-M Baseline: only eight registers can do arithmetic, and compilers make poor use
// of the others.
#if defined(__thumb__) && !defined(__thumb2__)
#define TARN_THUMB1 1
#else
#define TARN_THUMB1 0
#endif

namespace tarn::word {

// One instruction gives the high word of a product.
#if defined(__riscv_mul) || defined(__thumb2__) || defined(__ARC_MPY__) || \
    TARN_XTENSA_HAS(MUL32_HIGH)
inline constexpr bool kHasLongMultiply = true;
#else
inline constexpr bool kHasLongMultiply = false;
#endif

// One instruction loads a signed byte, and one more takes a maximum.
#if defined(__arc__) || defined(__riscv_zbb)
inline constexpr bool kComparesBytes = true;
#else
inline constexpr bool kComparesBytes = false;
#endif

// About 28 registers, and not about 14.
#if defined(__arm__) || defined(__XTENSA__) || defined(__riscv_32e) || defined(__i386__)
inline constexpr bool kManyRegisters = false;
#else
inline constexpr bool kManyRegisters = true;
#endif

// An optimisation barrier for one value. Compilers otherwise regroup the additions of an unrolled
// loop, which takes more registers than there are, or load a constant again in each round.
template <class T>
TARN_INLINE void keep_in_register(T& value) {
  asm volatile("" : "+r"(value));
}

// GCC 12 for ARC turns a sum of products of 16-bit values into `dmach`, which also multiplies their
// sign extensions, and so adds 1 for each pair of negative factors. Its vectoriser also spreads
// a negative value over 16-bit lanes wrongly. This hides a value's width from both.
template <class T>
TARN_INLINE auto hide_width(T value) {
  auto wide = +value;
#ifdef __arc__
  asm("" : "+r"(wide));
#endif
  return wide;
}

// For the body of a loop that reduces several narrow lanes side by side. GCC 12 spreads such a loop
// over two NEON vectors of accumulators, and then drops the second.
TARN_INLINE void keep_loop_scalar() {
#if defined(__ARM_NEON) && !defined(__clang__) && __GNUC__ == 12
  asm volatile("");
#endif
}

}  // namespace tarn::word
