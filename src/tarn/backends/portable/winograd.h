// Portable micro-kernels for Winograd's transform. Other back ends share the transform of the sums.
#pragma once

#include "tarn/backends/portable/weighted.h"
#include "tarn/backends/winograd_loops.h"

namespace tarn::portable {

void multiply_tiles(const Winograd& job, Winograd::Sums& sums);
void finish_tiles(const Winograd& job, const Winograd::Sums& sums, int32_t first, int32_t end);

inline constexpr WinogradLoops kWinograd{multiply_tiles, finish_tiles};

// stage_of(channel) gives the function from that channel's sums, with the bias, to its outputs.
template <class StageOf>
TARN_INLINE void finish_tiles_with(const Winograd& job, const Winograd::Sums& sums, int32_t first,
                                   int32_t end, StageOf stage_of) {
  TARN_ROLLED for (int32_t channel = first; channel < end; ++channel) {
    const auto bias = bias_of<int32_t>(job.channels, channel);
    const auto stage = stage_of(channel);
    TARN_ROLLED for (int32_t tile = 0; tile < Winograd::kTiles; ++tile) {
      // Terms may wrap, though the results don't.
      const auto at = [&](int32_t row, int32_t column) {
        return static_cast<uint32_t>(sums[4 * row + column][channel & 3][tile]);
      };
      uint32_t results[2][2] = {};
      TARN_UNROLL for (int32_t row = 0; row < 4; ++row) {
        const uint32_t halves[] = {at(row, 0) + at(row, 1) + at(row, 2),
                                   at(row, 1) - at(row, 2) - at(row, 3)};
        TARN_UNROLL for (int32_t x = 0; x < 2; ++x) {
          if (row < 3) results[0][x] += halves[x];
          if (row > 0) results[1][x] += row == 1 ? halves[x] : -halves[x];
        }
      }
      TARN_UNROLL for (int32_t i = 0; i < 4; ++i) {
        const int32_t sum = static_cast<int32_t>(results[i / 2][i % 2]) >> 2;
        store<int8_t>(job.outputs[tile][i], channel, stage(wrapping_add(sum, bias)));
      }
    }
  }
}

}  // namespace tarn::portable
