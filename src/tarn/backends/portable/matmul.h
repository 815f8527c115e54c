// Portable matrix products, and the pieces that tuned ones share.
#pragma once

#include "tarn/backends/portable/copy.h"
#include "tarn/backends/portable/weighted.h"
#include "tarn/backends/portable/winograd.h"
#include "tarn/backends/selection.h"

namespace tarn::portable {

// im2col, for patches that keep the elements' type and zero point.
template <class T>
void im2col(const Block& block, int32_t /*zero_point*/) {
  copy_pixels(block, block.lanes * kBytes<T>);
}

// MatmulLoops::fold_bias for int8, in plain C++, so that a host can run it for any device.
void precompute_bias(const Matmul& m, uint8_t* biases);

// Multiplies int16 by int8 with 64-bit accumulators. It cuts the depth into pieces whose sums fit
// 32 bits, and has `multiply_narrow` compute each.
void multiply_wide(const Matmul& m, void (*multiply_narrow)(const Matmul&));

// Weighted<int16_t>::finish for one channel that rounds once and has a small multiplier, as
// products of two int16 do. The result is then within the upper word, so no 64-bit shift or clamp
// is needed.
class UpperWordStage {
 public:
  TARN_INLINE UpperWordStage(const Matmul& m, int32_t channel) {
    const Multiplier multiplier = m.channels.multiplier(channel);
    // A larger multiplier is scaled up, until the rounding bit is the upper word's lowest.
    const int32_t up = clamp(multiplier.shift + 10, int32_t{0}, kMaxUp + 1);
    // The products, with no bias, must fit 64 bits once they are multiplied.
    applies = m.channels.rounds_once && m.channels.bias == nullptr && !m.raw_sums && up <= kMaxUp &&
              m.depth <= kMaxDepth >> up && is_whole_range<int16_t>(m.channels.limits);
    factor_ = wrapping_shift_left(multiplier.value >> 8, up);
    down_ = up - 10 - multiplier.shift;
  }

  bool applies;

  TARN_INLINE int16_t operator()(int64_t sum) const {
    const auto upper = static_cast<int32_t>(sum * factor_ >> 32);
    return static_cast<int16_t>(
        clamp(((upper >> down_) + 1) >> 1, int32_t{INT16_MIN}, int32_t{INT16_MAX}));
  }

 private:
  static constexpr int32_t kMaxDepth = 512;
  static constexpr int32_t kMaxUp = 8;

  int32_t factor_;
  int32_t down_;
};

// A product of int16 and int16. add_up(row, first patch, second patch, depth, sums) gives two sums.
template <class AddUp>
TARN_INLINE void multiply_row_pairs(const Matmul& m, AddUp add_up) {
  const int32_t depth = m.depth;
  const int32_t patch_stride = m.patch_step;
  const int32_t out_stride = m.out_step;
  for (int32_t channel = 0; channel < m.channel_count; ++channel) {
    const uint8_t* const row = m.weights + channel * m.weight_step;
    const UpperWordStage stage(m, channel);
    const uint8_t* patch = m.patches;
    uint8_t* out = m.out + channel * kBytes<int16_t>;
    int32_t pixel = 0;
    for (const int32_t end = stage.applies ? m.pixels & -2 : 0; pixel != end; pixel += 2) {
      int64_t sums[2] = {};
      add_up(row, patch, patch + patch_stride, depth, sums);
      store(out, 0, stage(sums[0]));
      store(out + out_stride, 0, stage(sums[1]));
      patch += 2 * patch_stride;
      out += 2 * out_stride;
    }
    for (; pixel < m.pixels; pixel += 2, patch += 2 * patch_stride) {
      const int32_t count = min(m.pixels - pixel, int32_t{2});
      int64_t sums[2] = {};
      add_up(row, patch, patch + (count - 1) * patch_stride, depth, sums);
      for (int32_t i = 0; i < count; ++i) {
        store_products<int16_t>(m.channels, m.raw_sums, m.out + (pixel + i) * out_stride, channel,
                                sums[i]);
      }
    }
  }
}

// A block of two pixels by two channels needs half the loads of four separate dot products, and
// still fits a small core's registers.
template <class T, class Weight, int32_t kPixels, int32_t kChannels>
TARN_INLINE void multiply_block(const Matmul& m, int32_t pixel, int32_t channel) {
  using W = Weighted<T>;
  const uint8_t* patches = m.patches + pixel * m.patch_step;
  const uint8_t* weights = m.weights + channel * m.weight_step;
  typename W::Sum sums[kPixels][kChannels];
  for (auto& row : sums) {
    for (int32_t c = 0; c < kChannels; ++c) {
      row[c] = bias_of<typename W::Sum>(m.channels, channel + c);
    }
  }
  for (int32_t k = 0; k < m.depth; ++k) {
    for (int32_t p = 0; p < kPixels; ++p) {
      const auto x = W::input(patches + p * m.patch_step, k, m.channels);
      for (int32_t c = 0; c < kChannels; ++c) {
        const auto product = x * load<Weight>(weights + c * m.weight_step, k);
        sums[p][c] = W::add(sums[p][c], product);
      }
    }
  }
  for (int32_t p = 0; p < kPixels; ++p) {
    for (int32_t c = 0; c < kChannels; ++c) store_sum<T>(m, pixel + p, channel + c, sums[p][c]);
  }
}

template <class T, class Weight, int32_t kPixels>
TARN_INLINE void multiply_pixels(const Matmul& m, int32_t pixel) {
  int32_t channel = 0;
  for (; channel + 2 <= m.channel_count; channel += 2) {
    multiply_block<T, Weight, kPixels, 2>(m, pixel, channel);
  }
  if (channel < m.channel_count) multiply_block<T, Weight, kPixels, 1>(m, pixel, channel);
}

template <class T, class Weight>
void multiply(const Matmul& m) {
  int32_t pixel = 0;
  for (; pixel + 2 <= m.pixels; pixel += 2) multiply_pixels<T, Weight, 2>(m, pixel);
  if (pixel < m.pixels) multiply_pixels<T, Weight, 1>(m, pixel);
}

template <class T, class Weight = typename Weighted<T>::Weight>
inline constexpr MatmulLoops kMatmul{multiply<T, Weight>, im2col<T>, kLaneOf<T>, 1, 2};

inline constexpr MatmulLoops kMatmulWithWinograd = with_winograd(kMatmul<int8_t>, kWinograd);

constexpr Offer<MatmulLoops> select_matmul(const MatmulKind& kind) {
  if (!kHasMatmul) return {};
  if (kHasInt16 && kind.int16_weights) return {&kMatmul<int16_t, int16_t>};
  if (is_kept<float>(kind.element)) return {&kMatmul<float>};
  if (is_kept<int16_t>(kind.element)) return {&kMatmul<int16_t>};
  if (!kSmallCode && is_kept<int8_t>(kind.element) && kind.winograd) return {&kMatmulWithWinograd};
  if (is_kept<int8_t>(kind.element)) return {&kMatmul<int8_t>};
  return {};
}

}  // namespace tarn::portable
