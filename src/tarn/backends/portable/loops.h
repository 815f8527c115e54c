// Scalar pieces that the micro-kernels of every back end share.
#pragma once

#include "tarn/backends/loops.h"

namespace tarn::portable {

// Calls visit(in, out) for each pixel of a block.
template <class Visit>
TARN_INLINE void for_each_pixel(const Block& block, Visit visit) {
  const Block b = block;  // A local copy, which stores through byte pointers can't alias.
  for (int32_t row = 0; row < b.rows; ++row) {
    for (int32_t pixel = 0; pixel < b.pixels; ++pixel) {
      visit(b.in + row * b.in_row_step + pixel * b.in_pixel_step,
            b.out + row * b.out_row_step + pixel * b.out_pixel_step);
    }
  }
}

// Adds the zero point and clamps, in an order that can't overflow.
template <class T>
TARN_INLINE T to_quantized(int32_t value, int32_t zero_point, ClampRange clamp_range) {
  return static_cast<T>(clamp(value, clamp_range.low - zero_point, clamp_range.high - zero_point) +
                        zero_point);
}

constexpr bool clamps_floats(ClampRange clamp_range) {
  return clamp_range.low != kMinusInfinityBits || clamp_range.high != kInfinityBits;
}

TARN_INLINE float clamp_float(float value, ClampRange clamp_range) {
  return clamp(value, clamp_range.float_low(), clamp_range.float_high());
}

TARN_INLINE void store_index(uint8_t* out, int32_t lane, int32_t index, int32_t index_bytes) {
  if (index_bytes == 4) {
    store<int32_t>(out, lane, index);
  } else {
    store<int64_t>(out, lane, index);
  }
}

}  // namespace tarn::portable
