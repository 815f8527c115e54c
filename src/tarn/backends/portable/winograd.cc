#include "tarn/backends/portable/winograd.h"

namespace tarn::portable {

void multiply_tiles(const Winograd& job, Winograd::Sums& sums) {
  using Half __attribute__((may_alias)) = int16_t;
  constexpr int32_t kTiles = Winograd::kTiles;
  constexpr int32_t kChannels = Winograd::kPanelChannels;
  const auto* inputs = reinterpret_cast<const Half*>(job.inputs);
  const auto* weights = reinterpret_cast<const Half*>(job.panel);
  for (auto& position : sums) {
    int32_t own[kChannels][kTiles] = {};
    const Half* const end = inputs + job.depth * kTiles;
    TARN_ROLLED for (; inputs != end; inputs += 2 * kTiles, weights += 2 * kChannels) {
      TARN_UNROLL for (int32_t i = 0; i < 2 * kChannels; ++i) {
        TARN_UNROLL for (int32_t tile = 0; tile < kTiles; ++tile) {
          own[i / 2][tile] += weights[i] * inputs[2 * tile + i % 2];
        }
      }
    }
    TARN_UNROLL for (int32_t i = 0; i < kChannels * kTiles; ++i) {
      position[i / kTiles][i % kTiles] = own[i / kTiles][i % kTiles];
    }
  }
}

void finish_tiles(const Winograd& job, const Winograd::Sums& sums, int32_t first, int32_t end) {
  finish_tiles_with(job, sums, first, end, [&](int32_t channel) {
    return [m = job.channels.multiplier(channel), &job](int32_t sum) {
      return to_quantized<int8_t>(rescale(sum, m), job.channels.zero_point, job.channels.limits);
    };
  });
}

}  // namespace tarn::portable
