// What the integer and float matrix products on Helium share.
#pragma once

#include "tarn/backends/weighted_loops.h"

namespace tarn::helium {

// The rows of weights for four channels. Past the last channel they repeat it.
struct FourRows {
  const uint8_t* rows[4];

  TARN_INLINE FourRows(const uint8_t* first, int32_t stride)
      : rows{first, first + stride, first + 2 * stride, first + 3 * stride} {}
  TARN_INLINE FourRows(const Matmul& m, int32_t channel) {
    rows[0] = m.weights + channel * m.weight_step;
    for (int32_t i = 1; i < 4; ++i)
      rows[i] = rows[i - 1] + (channel + i < m.channel_count ? m.weight_step : 0);
  }
};

}  // namespace tarn::helium
