// Portable micro-kernels for Winograd's transform.
#pragma once

#include "tarn/backends/winograd_loops.h"

namespace tarn::portable {

void transform_tile(const Winograd& job, const Winograd::Pixels& pixels, uint8_t* out);
void multiply_tiles(const Winograd& job, Winograd::Sums& sums);
void finish_tiles(const Winograd& job, const Winograd::Sums& sums, int32_t first, int32_t end);

inline constexpr WinogradLoops kWinograd{transform_tile, multiply_tiles, finish_tiles};

// Transforms a tile's sums back, a row of positions at a time. Other back ends share it.
class TileSums {
 public:
  // Terms may wrap, though the results don't.
  TARN_INLINE void add_row(int32_t row, const uint32_t (&sums)[4]) {
    const uint32_t halves[] = {sums[0] + sums[1] + sums[2], sums[1] - sums[2] - sums[3]};
    TARN_UNROLL for (int32_t x = 0; x < 2; ++x) {
      if (row < 3) quadruples_[x] += halves[x];
      if (row > 0) quadruples_[2 + x] += row == 1 ? halves[x] : -halves[x];
    }
  }

  // The sum of products for one of the tile's four pixels.
  TARN_INLINE int32_t products(int32_t pixel) const {
    return static_cast<int32_t>(quadruples_[pixel]) >> 2;
  }

 private:
  uint32_t quadruples_[4] = {};
};

}  // namespace tarn::portable
