#include "tarn/backends/portable/winograd.h"

#include "tarn/backends/portable/weighted.h"

namespace tarn::portable {
namespace {

// The inputs' transform along one axis.
TARN_INLINE void transform_four(int32_t* d, int32_t step) {
  const int32_t x[] = {d[0], d[step], d[2 * step], d[3 * step]};
  d[0] = x[0] - x[2];
  d[step] = x[1] + x[2];
  d[2 * step] = x[2] - x[1];
  d[3 * step] = x[1] - x[3];
}

// Transforms a tile's sums back, a row of positions at a time.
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

}  // namespace

void transform_tile(const Winograd& job, const Winograd::Pixels& pixels, uint8_t* out) {
  const int32_t depth = job.depth;
  const int32_t zero_point = job.channels.input_zero_point;
  for (int32_t channel = 0; channel < depth; ++channel) {
    int32_t d[Winograd::kPositions];
    TARN_UNROLL for (int32_t i = 0; i < Winograd::kPositions; ++i) {
      d[i] = load<int8_t>(pixels[i], channel) - zero_point;
    }
    TARN_UNROLL for (int32_t i = 0; i < 4; ++i) transform_four(d + 4 * i, 1);
    TARN_UNROLL for (int32_t i = 0; i < 4; ++i) transform_four(d + i, 4);
    const int32_t place = Winograd::place_of(channel);
    TARN_UNROLL for (int32_t i = 0; i < Winograd::kPositions; ++i) {
      store(out, (i * depth + (place & -2)) * Winograd::kTiles + place % 2,
            static_cast<int16_t>(d[i]));
    }
  }
}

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
  TARN_ROLLED for (int32_t channel = first; channel < end; ++channel) {
    TARN_ROLLED for (int32_t tile = 0; tile < Winograd::kTiles; ++tile) {
      TileSums own;
      TARN_UNROLL for (int32_t row = 0; row < 4; ++row) {
        uint32_t four[4];
        TARN_UNROLL for (int32_t x = 0; x < 4; ++x) four[x] = sums[4 * row + x][channel & 3][tile];
        own.add_row(row, four);
      }
      TARN_UNROLL for (int32_t i = 0; i < 4; ++i) {
        store_products<int8_t>(job.channels, false, job.outputs[tile][i], channel, own.products(i));
      }
    }
  }
}

}  // namespace tarn::portable
