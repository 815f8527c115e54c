// The loops around an integer matrix product, for every back end that has the Panel and
// Vector of operands.h. Each weight is fetched once for a tile of pixels, and for shallow layers
// once for the whole call, since weights often lie in flash behind a small cache.
#pragma once

#include "tarn/backends/portable/matmul.h"
#include "tarn/backends/word/operands.h"

namespace tarn::word {

template <class T, class Panel>
void multiply_by_panels(const Matmul& m) {
  if (kSame<T, int16_t> && m.channels.wide) {
    return portable::multiply_wide(m, multiply_by_panels<T, Panel>);
  }
  const OutputStage<T> stage(m.channels, m.depth, m.raw_sums);
  const int32_t out_bytes = m.raw_sums ? kBytes<int32_t> : kBytes<T>;
  Panel panel(m.channels.input_zero_point);
  TileSums sums[Panel::kChannels];
  constexpr int32_t kBatch = 8;  // Of channels, whose outputs are prepared at once.
  static_assert(kBatch % Panel::kChannels == 0);
  ChannelOutput batch[kBatch];
  for (int32_t first = 0; first < m.channel_count; first += Panel::kChannels) {
    const int32_t channels =
        Panel::kChannels == 1 ? 1 : min(m.channel_count - first, Panel::kChannels);
    ChannelOutput* const outputs = batch + (first & (kBatch - 1));
    if (outputs == batch) stage.prepare(first, min(m.channel_count - first, kBatch), batch);
    const uint8_t* const weights = m.weights + first * m.weight_step;
    for (int32_t pixel = 0; pixel < m.pixels; pixel += kTilePixels) {
      const int32_t pixels = min(m.pixels - pixel, kTilePixels);
      const uint8_t* const patches = m.patches + pixel * m.patch_step;
      for (int32_t k = 0; k < m.depth; k += Panel::kDepth) {
        if (pixel == 0 || m.depth > Panel::kDepth) {
          const int32_t depth = min(m.depth - k, Panel::kDepth);
          panel.load(WeightRows<Contiguous>{weights + k, m.weight_step, channels, depth, {}},
                     k > 0);
        }
        panel.accumulate(patches + k * kBytes<typename Panel::Patch>, m.patch_step, pixels, k > 0,
                         sums);
      }
      uint8_t* out = m.out + pixel * m.out_step + first * out_bytes;
      for (int32_t c = 0; c < channels; ++c, out += out_bytes) {
        if (pixel == 0) outputs[c].add_to_bias(panel.offset(c));
        outputs[c].write(sums[c], pixels, out, m.out_step);
      }
    }
  }
}

// A lone pixel uses each weight once, so here the weights stay where they are, and the input is
// rearranged instead. It needs no scratch.
template <class T, class Vector>
void multiply_by_vectors(const Matmul& m) {
  if (kSame<T, int16_t> && m.channels.wide) {
    return portable::multiply_wide(m, multiply_by_vectors<T, Vector>);
  }
  constexpr int32_t kChannels = 64;
  const OutputStage<T> stage(m.channels, m.depth, m.raw_sums);
  Vector vector;
  int32_t sums[kChannels];
  for (int32_t pixel = 0; pixel < m.pixels; ++pixel) {
    const uint8_t* const input = m.patches + pixel * m.patch_step;
    for (int32_t first = 0; first < m.channel_count; first += kChannels) {
      const int32_t channels = min(m.channel_count - first, kChannels);
      const uint8_t* const weights = m.weights + first * m.weight_step;
      for (int32_t c = 0; c < channels; ++c) sums[c] = 0;
      for (int32_t k = 0; k < m.depth; k += Vector::kDepth) {
        if (first == 0 || m.depth > Vector::kDepth) {
          vector.load(input + k * kBytes<T>, min(m.depth - k, Vector::kDepth),
                      m.channels.input_zero_point, weights + k);
        }
        vector.accumulate(weights + k, m.weight_step, channels, sums);
      }
      stage.write_pixel(first, channels, sums, m.out + pixel * m.out_step);
    }
  }
}

}  // namespace tarn::word
