#include "tarn/backends/devices.h"

#if TARN_HAS_HELIUM
#include "tarn/backends/helium/vectors.h"
#include "tarn/backends/helium/weighted.h"
#include "tarn/backends/portable/weighted.h"

#define TARN_EACH(i, count) _Pragma("GCC unroll 4") for (int32_t i = 0; i < (count); ++i)

namespace tarn::helium {
namespace {

template <class Lanes>
TARN_INLINE int32x4_t bias_at(const Channels& channels, int32_t lane, Lanes lanes) {
  return channels.bias == nullptr ? vdupq_n_s32(0)
                                  : Vector<int32_t>::load(channels.bias + 4 * lane, lanes);
}

// kGroups groups of 8 channels. Products come as the even lanes and the odd ones, so each pixel's
// sums go through memory to get back in order.
template <int32_t kGroups>
TARN_NOINLINE void convolve_groups(const Depthwise& d, int32_t lane) {
  const Channels& channels = d.channels;
  int32x4_t biases[2 * kGroups];
  Rescale rescales[2 * kGroups];
  bool usual = true;
  TARN_EACH(i, 2 * kGroups) {
    biases[i] = bias_at(channels, lane + 4 * i, All{});
    rescales[i] = Rescale::of(channels, lane + 4 * i);
    usual = usual && rescales[i].shifts_right_only();
  }
  const int32_t zero_point = channels.zero_point;
  const Limits limits = channels.limits;
  const auto minus_zero = static_cast<int16_t>(-channels.input_zero_point);
  const uint8_t* weights = d.weights + lane;
  const Tap* const taps = d.taps;
  const int32_t tap_count = d.tap_count;
  portable::for_each_pixel(d, [&](const uint8_t* pixel, uint8_t* out) {
    const uint8_t* in = pixel + lane;
    int32x4x2_t sums[kGroups] = {};
    _Pragma("GCC unroll 1") for (int32_t t = 0; t < tap_count; ++t) {
      const Tap tap = taps[t];
      TARN_EACH(g, kGroups) {
        const int16x8_t x =
            vaddq_n_s16(load_as<int8_t, int16_t>(in + tap.input + 8 * g), minus_zero);
        const int16x8_t w = load_as<int8_t, int16_t>(weights + tap.weight + 8 * g);
        sums[g].val[0] = vaddq_s32(sums[g].val[0], vmullbq_int_s16(x, w));
        sums[g].val[1] = vaddq_s32(sums[g].val[1], vmulltq_int_s16(x, w));
      }
    }
    int32_t ordered[8 * kGroups];
    TARN_EACH(g, kGroups) vst2q_s32(ordered + 8 * g, sums[g]);
    const ToQuantized quantize(zero_point, limits);
    if (__builtin_expect(usual, 1)) {
      TARN_EACH(i, 2 * kGroups) {
        const int32x4_t sum = vaddq_s32(vldrwq_s32(ordered + 4 * i), biases[i]);
        store_as<int8_t>(out + lane + 4 * i, quantize(rescales[i].shrink(sum)));
      }
      return;
    }
    _Pragma("GCC unroll 1") for (int32_t i = 0; i < 2 * kGroups; ++i) {
      const int32x4_t sum = vaddq_s32(vldrwq_s32(ordered + 4 * i), biases[i]);
      store_as<int8_t>(out + lane + 4 * i, quantize(rescales[i].apply(sum)));
    }
  });
}

// Eight lanes that all read one input channel.
TARN_NOINLINE void convolve_one_input(const Depthwise& d, int32_t lane) {
  const ToQuantized quantize(d.channels.zero_point, d.channels.limits);
  const int32_t input_lane = (d.phase + lane) / d.depth_multiplier;
  const int32_t zero_point = d.channels.input_zero_point;
  const uint8_t* weights = d.weights + lane;
  const Tap* const taps = d.taps;
  const int32_t tap_count = d.tap_count;
  portable::for_each_pixel(d, [&](const uint8_t* pixel, uint8_t* out) {
    const uint8_t* in = pixel + input_lane;
    int32x4_t sums[2];
    TARN_EACH(i, 2) sums[i] = bias_at(d.channels, lane + 4 * i, All{});
    _Pragma("GCC unroll 1") for (int32_t t = 0; t < tap_count; ++t) {
      const Tap tap = taps[t];
      const int32_t x = load<int8_t>(in + tap.input) - zero_point;
      TARN_EACH(i, 2)
      sums[i] = vmlaq_n_s32(sums[i], load_as<int8_t, int32_t>(weights + tap.weight + 4 * i), x);
    }
    TARN_EACH(i, 2) {
      store_as<int8_t>(out + lane + 4 * i,
                       quantize(Rescale::of(d.channels, lane + 4 * i).apply(sums[i])));
    }
  });
}

// Up to four lanes, whatever channels they read.
TARN_NOINLINE void convolve_any(const Depthwise& d, int32_t lane) {
  const Some lanes = Vector<int32_t>::first(d.lanes - lane);
  uint32x4_t inputs = vdupq_n_u32(0);
  TARN_EACH(i, 4) inputs[i] = (d.phase + lane + i) / d.depth_multiplier;
  const int32x4_t bias = bias_at(d.channels, lane, lanes);
  const auto rescale = Rescale::of(d.channels, lane, lanes);
  const ToQuantized quantize(d.channels.zero_point, d.channels.limits);
  portable::for_each_pixel(d, [&](const uint8_t* in, uint8_t* out) {
    int32x4_t sum = bias;
    for (int32_t t = 0; t < d.tap_count; ++t) {
      const auto* from = reinterpret_cast<const int8_t*>(in + d.taps[t].input);
      const int32x4_t x =
          vsubq_n_s32(vldrbq_gather_offset_z_s32(from, inputs, lanes), d.channels.input_zero_point);
      sum = vaddq_s32(
          sum, vmulq_s32(x, load_as<int8_t, int32_t>(d.weights + d.taps[t].weight + lane, lanes)));
    }
    store_as<int8_t>(out + lane, quantize(rescale.apply(sum)), lanes);
  });
}

}  // namespace

void convolve_int8(const Depthwise& d) {
  int32_t lane = 0;
  if (d.depth_multiplier == 1) {
    for (; lane + 16 <= d.lanes; lane += 16) convolve_groups<2>(d, lane);
    for (; lane < d.lanes && d.lanes >= 8; lane += 8) convolve_groups<1>(d, min(lane, d.lanes - 8));
  }
  while (lane < d.lanes) {
    const bool one_input =
        lane + 8 <= d.lanes && (d.phase + lane) % d.depth_multiplier + 8 <= d.depth_multiplier;
    (one_input ? convolve_one_input : convolve_any)(d, lane);
    lane += one_input ? 8 : 4;
  }
}

void convolve_floats(const Depthwise& d) {
  using V = Vector<float>;
  for_each_vector<float>(d.lanes, [&](int32_t lane, auto lanes) {
    const float32x4_t bias =
        d.channels.bias == nullptr ? V::all(0) : V::load(d.channels.bias + 4 * lane, lanes);
    portable::for_each_pixel(d, [&](const uint8_t* in, uint8_t* out) {
      float32x4_t sum = bias;
      for (int32_t t = 0; t < d.tap_count; ++t) {
        sum = vfmaq_f32(sum, V::load(in + d.taps[t].input + 4 * lane, lanes),
                        V::load(d.weights + d.taps[t].weight + 4 * lane, lanes));
      }
      V::store(out + 4 * lane, clamp_floats(sum, d.channels.limits), lanes);
    });
  });
}

}  // namespace tarn::helium
#endif  // TARN_HAS_HELIUM
