// The scalar arithmetic of weighted sums. Tuned back ends use it for their last few channels too.
#pragma once

#include "tarn/backends/portable/loops.h"

namespace tarn::portable {

template <class T>
struct Weighted;

template <>
struct Weighted<float> {
  using Sum = float;

  static TARN_INLINE float input(const uint8_t* in, int32_t index, const Channels& /*channels*/) {
    return load<float>(in, index);
  }
  static TARN_INLINE float add(float sum, float product) { return sum + product; }
  static TARN_INLINE float finish(float sum, const Channels& channels, int32_t /*channel*/) {
    return clamp_float(sum, channels.limits);
  }
};

template <>
struct Weighted<int8_t> {
  using Sum = int32_t;

  static TARN_INLINE int32_t input(const uint8_t* in, int32_t index, const Channels& channels) {
    return load<int8_t>(in, index) - channels.input_zero_point;
  }
  static TARN_INLINE int32_t add(int32_t sum, int32_t product) {
    return wrapping_add(sum, product);
  }
  static TARN_INLINE int8_t finish(int32_t sum, const Channels& channels, int32_t channel) {
    return to_quantized<int8_t>(rescale(sum, channels.multiplier(channel)), channels.zero_point,
                                channels.limits);
  }
};

template <class Sum>
TARN_INLINE Sum bias_of(const Channels& channels, int32_t channel) {
  return channels.bias == nullptr ? 0 : load<Sum>(channels.bias, channel);
}

// Writes one output of a matrix product, given its sum with the bias.
template <class T>
TARN_INLINE void store_sum(const Matmul& m, int32_t pixel, int32_t channel,
                           typename Weighted<T>::Sum sum) {
  uint8_t* out = m.out + pixel * m.out_step;
  if (m.raw_sums) {
    store(out, channel, sum);
  } else {
    store<T>(out, channel, Weighted<T>::finish(sum, m.channels, channel));
  }
}

// One output channel of a depthwise block.
template <class T>
void convolve_lane(const Depthwise& job, int32_t lane) {
  using W = Weighted<T>;
  const Depthwise d = job;
  const int32_t input_lane = (d.phase + lane) / d.depth_multiplier;
  const auto bias = bias_of<typename W::Sum>(d.channels, lane);
  for_each_pixel(d, [&](const uint8_t* in, uint8_t* out) {
    auto sum = bias;
    for (int32_t t = 0; t < d.tap_count; ++t) {
      const Tap tap = d.taps[t];
      sum = W::add(sum, W::input(in + tap.input, input_lane, d.channels) *
                            load<T>(d.weights + tap.weight, lane));
    }
    store<T>(out, lane, W::finish(sum, d.channels, lane));
  });
}

}  // namespace tarn::portable
