#include "tarn/backends/portable/weighted.h"

namespace tarn::portable {
namespace {

// Two pixels by two channels load half as much as four single sums, and still fit a small core.
template <class T, int32_t kPixels, int32_t kChannels>
void multiply_block(const Matmul& m, int32_t pixel, int32_t channel) {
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
        sums[p][c] = W::add(sums[p][c], x * load<T>(weights + c * m.weight_step, k));
      }
    }
  }
  for (int32_t p = 0; p < kPixels; ++p) {
    for (int32_t c = 0; c < kChannels; ++c) store_sum<T>(m, pixel + p, channel + c, sums[p][c]);
  }
}

template <class T, int32_t kPixels>
void multiply_pixels(const Matmul& m, int32_t pixel) {
  int32_t channel = 0;
  for (; channel + 2 <= m.channel_count; channel += 2) {
    multiply_block<T, kPixels, 2>(m, pixel, channel);
  }
  if (channel < m.channel_count) multiply_block<T, kPixels, 1>(m, pixel, channel);
}

template <class T>
void multiply(const Matmul& m) {
  int32_t pixel = 0;
  for (; pixel + 2 <= m.pixels; pixel += 2) multiply_pixels<T, 2>(m, pixel);
  if (pixel < m.pixels) multiply_pixels<T, 1>(m, pixel);
}

template <class T>
void convolve(const Depthwise& d) {
  for (int32_t lane = 0; lane < d.lanes; ++lane) convolve_lane<T>(d, lane);
}

template <class T>
constexpr MatmulLoops kMatmul{multiply<T>, gather<T>, kLaneOf<T>, 1, 2, 0, 0, 0, nullptr};

template <class T>
constexpr DepthwiseLoop kDepthwise{convolve<T>};

}  // namespace

Offer<MatmulLoops> offer_matmul(const MatmulKind& kind) {
  if (kind.element == Lane::kF32) return {has_type(Type::kFloat32) ? &kMatmul<float> : nullptr};
  return {has_type(Type::kInt8) ? &kMatmul<int8_t> : nullptr};
}

Offer<DepthwiseLoop> offer_depthwise(const DepthwiseKind& kind) {
  if (!has_operator(Builtin::kDepthwiseConv2d)) return {};
  if (kind.element == Lane::kF32) return {has_type(Type::kFloat32) ? &kDepthwise<float> : nullptr};
  return {has_type(Type::kInt8) ? &kDepthwise<int8_t> : nullptr};
}

}  // namespace tarn::portable
