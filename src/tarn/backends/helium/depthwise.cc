#include "tarn/backends/helium/depthwise.h"

#if TARN_HAS_HELIUM
#include "tarn/backends/helium/output_stage.h"

#define TARN_EACH(i, count) _Pragma("GCC unroll 4") for (int32_t i = 0; i < (count); ++i)

namespace tarn::helium {
namespace {

// The loop nest that the variants below share. It covers the lanes from `first` to `end` of every
// pixel, 4 * kFours at a time. Nothing is set up for each channel, because a row's edges arrive as
// calls of one pixel, which couldn't repay it. add_up(inputs, weights, sums) gives the
// accumulators, and its inputs move on by kInputStride.
template <class T, Rounding kRounding, int32_t kFours, int32_t kInputStride, class AddUp>
TARN_INLINE void for_each_four(const Depthwise& d, int32_t first_input, int32_t first, int32_t end,
                               AddUp add_up) {
  constexpr int32_t kLanes = 4 * kFours;
  const ToQuantized quantize(d.channels.zero_point, d.channels.limits);
  for (int32_t row = 0; row < d.rows; ++row) {
    const uint8_t* pixel = d.in + row * d.in_row_step + first_input * kBytes<T>;
    uint8_t* pixel_out = d.out + row * d.out_row_step + first * kBytes<T>;
    for (int32_t left = d.pixels; left != 0; --left) {
      Channels channels = d.channels;
      if (kRounding != Rounding::kAny) {
        channels.per_channel = true;
        channels.wide = false;
        if (channels.bias == nullptr) __builtin_unreachable();
      }
      channels = channels.from(first);
      const uint8_t* in = pixel;
      uint8_t* out = pixel_out;
      const uint8_t* weights = d.weights + first;
      const uint8_t* const last = d.weights + end;
      TARN_ROLLED do {
        int32x4_t sums[kFours];
        add_up(in, weights, sums);
        if (kRounding != Rounding::kAny && channels.bias == nullptr) __builtin_unreachable();
        TARN_EACH(i, kFours) {
          FourChannels<T, kRounding>(channels, 4 * i)
              .write(sums[i], quantize, out + 4 * i * kBytes<T>);
        }
        channels = channels.from(kLanes);
        in += kInputStride;
        out += kLanes * kBytes<T>;
        weights += kLanes;
      }
      while (weights != last)
        ;
      pixel += d.in_pixel_step;
      pixel_out += d.out_pixel_step;
    }
  }
}

// kGroups groups of 8 channels. Products come as the even lanes and the odd ones, so each pixel's
// sums go through memory to get back in order.
template <class T, Rounding kRounding, int32_t kGroups>
TARN_NOINLINE void convolve_groups(const Depthwise& d, int32_t first, int32_t end) {
  const auto minus_zero = static_cast<int16_t>(-d.channels.input_zero_point);
  const Tap* const taps = d.taps;
  const int32_t tap_count = d.tap_count;
  for_each_four<T, kRounding, 2 * kGroups, 8 * kGroups * kBytes<T>>(
      d, first, first, end,
      [&](const uint8_t* in, const uint8_t* weights, int32x4_t* result)
          __attribute__((always_inline)) {
            int32x4x2_t sums[kGroups] = {};
            TARN_ROLLED for (int32_t t = 0; t < tap_count; ++t) {
              const Tap tap = taps[t];
              TARN_EACH(g, kGroups) {
                int16x8_t x = load_as<T, int16_t>(in + tap.input + 8 * g * kBytes<T>);
                if (kSame<T, int8_t>) x = vaddq_n_s16(x, minus_zero);
                const int16x8_t w = load_as<int8_t, int16_t>(weights + tap.weight + 8 * g);
                sums[g].val[0] = vaddq_s32(sums[g].val[0], vmullbq_int_s16(x, w));
                sums[g].val[1] = vaddq_s32(sums[g].val[1], vmulltq_int_s16(x, w));
              }
            }
            int32_t ordered[8 * kGroups];
            TARN_EACH(g, kGroups) vst2q_s32(ordered + 8 * g, sums[g]);
            TARN_EACH(i, 2 * kGroups) result[i] = vldrwq_s32(ordered + 4 * i);
          });
}

// Eights of lanes that all read one input channel.
template <class T, Rounding kRounding>
TARN_NOINLINE void convolve_one_input(const Depthwise& d, int32_t first, int32_t end) {
  const int32_t input_lane = (d.phase + first) / d.depth_multiplier;
  const int32_t zero_point = d.channels.input_zero_point;
  const Tap* const taps = d.taps;
  const int32_t tap_count = d.tap_count;
  for_each_four<T, kRounding, 2, 0>(
      d, input_lane, first, end,
      [&](const uint8_t* in, const uint8_t* weights, int32x4_t* sums)
          __attribute__((always_inline)) {
            TARN_EACH(i, 2) sums[i] = vdupq_n_s32(0);
            TARN_ROLLED for (int32_t t = 0; t < tap_count; ++t) {
              const Tap tap = taps[t];
              const int32_t x = load<T>(in + tap.input) - zero_point;
              TARN_EACH(i, 2) {
                const int32x4_t w = load_as<int8_t, int32_t>(weights + tap.weight + 4 * i);
                sums[i] = vmlaq_n_s32(sums[i], w, x);
              }
            }
          });
}

// Up to four lanes, whatever channels they read.
template <class T, Rounding kRounding>
TARN_NOINLINE void convolve_any(const Depthwise& d, int32_t lane) {
  const Some lanes = Vector<int32_t>::first(d.lanes - lane);
  uint32x4_t inputs = vdupq_n_u32(0);
  TARN_EACH(i, 4) inputs[i] = (d.phase + lane + i) / d.depth_multiplier * kBytes<T>;
  const FourChannels<T, kRounding, Some> four(d.channels, lane, lanes);
  const ToQuantized quantize(d.channels.zero_point, d.channels.limits);
  portable::for_each_pixel(d, [&](const uint8_t* in, uint8_t* out) {
    int32x4_t sum = vdupq_n_s32(0);
    for (int32_t t = 0; t < d.tap_count; ++t) {
      const uint8_t* from = in + d.taps[t].input;
      const auto* last_bytes = reinterpret_cast<const int8_t*>(from + kBytes<T> - 1);
      int32x4_t x = vldrbq_gather_offset_z_s32(last_bytes, inputs, lanes);
      if (kSame<T, int8_t>) {
        x = vsubq_n_s32(x, d.channels.input_zero_point);
      } else {  // A byte at a time, since the address may be odd.
        x = vsliq_n_s32(vreinterpretq_s32_u32(vldrbq_gather_offset_z_u32(from, inputs, lanes)), x,
                        8);
      }
      const int32x4_t w = load_as<int8_t, int32_t>(d.weights + d.taps[t].weight + lane, lanes);
      sum = vaddq_s32(sum, vmulq_s32(x, w));
    }
    four.write(sum, quantize, out + lane * kBytes<T>);
  });
}

template <class T, Rounding kRounding>
TARN_INLINE void convolve_lanes(const Depthwise& d) {
  int32_t lane = 0;
  if (d.depth_multiplier == 1 && d.lanes >= 8) {
    if (kRounding != Rounding::kAny && d.lanes >= 16) {
      lane = d.lanes & -16;
      convolve_groups<T, kRounding, 2>(d, 0, lane);
    }
    if (lane + 8 <= d.lanes) convolve_groups<T, kRounding, 1>(d, lane, d.lanes & -8);
    if (d.lanes % 8 != 0) convolve_groups<T, kRounding, 1>(d, d.lanes - 8, d.lanes);
    return;
  }
  while (lane < d.lanes) {
    const int32_t alike = d.depth_multiplier - (d.phase + lane) % d.depth_multiplier;
    const int32_t count = min(alike, d.lanes - lane) & -8;
    if (count != 0) {
      convolve_one_input<T, kRounding>(d, lane, lane + count);
    } else {
      convolve_any<T, kRounding>(d, lane);
    }
    lane += count != 0 ? count : 4;
  }
}

}  // namespace

template <class T>
void convolve(const Depthwise& d) {
  const Rounding rounding = rounding_of<T>(
      d.channels, reinterpret_cast<uintptr_t>(d.out) | d.out_row_step | d.out_pixel_step);
  // Converters always write per-channel scales and a bias, so only that case has specialised code.
  constexpr Rounding kUsual = kSame<T, int8_t> ? Rounding::kTwice : Rounding::kOnce;
  if (rounding == kUsual && d.channels.per_channel && d.channels.bias != nullptr) {
    return convolve_lanes<T, kUsual>(d);
  }
  convolve_lanes<T, Rounding::kAny>(d);
}

template void convolve<int8_t>(const Depthwise&);
template void convolve<int16_t>(const Depthwise&);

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
