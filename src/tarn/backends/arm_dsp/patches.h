// The patches of the DSP extension's matrix products.
//
// Elements are widened to int16, less their zero point, in groups of four: a word for elements 0
// and 2, and one for 1 and 3, which is how SXTB16 unpacks a word of weights. The last group may be
// short. Its other places then hold anything, since they meet zeros among the weights.
//
// Two pixels make a pair, whose words alternate, so that one register addresses both. A pair has
// its last group first, which lets the loops over all the others be regular. An odd last pixel has
// its groups in order.
#pragma once

#include "tarn/backends/weighted_loops.h"

namespace tarn::arm_dsp {

constexpr int32_t kGroupDepth = 4;
constexpr int32_t kPairGroupBytes = 2 * kGroupDepth * kBytes<int16_t>;

// To save the code of one micro-kernel, TARN_SMALL_CODE leaves an odd last int8 pixel as it is.
template <class T>
constexpr bool kWidensLonePixel = !kSmallCode || sizeof(T) > 1;

// How many groups come before the last, which may be short.
constexpr int32_t regular_groups(int32_t depth) { return (depth - 1) >> 2; }

// The last group of a row of bytes, with zeros after it.
TARN_INLINE_FOR_SPEED uint32_t last_group(const uint8_t* row, int32_t depth) {
  if (depth >= kGroupDepth) return load<uint32_t>(row + depth - kGroupDepth) >> 8 * (-depth & 3);
  uint32_t word = row[0];
  if (depth > 1) word |= row[1] << 8;
  return depth > 2 ? word | row[2] << 16 : word;
}

// MatmulLoops::pack_patches.
template <class T>
void widen_patches(const Block& block, int32_t zero_point);

}  // namespace tarn::arm_dsp
