#include "tarn/backends/devices.h"

#if TARN_HAS_ARM_DSP
#include "tarn/backends/arm_dsp/instructions.h"
#include "tarn/backends/arm_dsp/weighted.h"
#include "tarn/backends/portable/weighted.h"

#define TARN_EACH_LANE _Pragma("GCC unroll 4") for (int32_t i = 0; i < 4; ++i)

namespace tarn::arm_dsp {
namespace {

// Two taps of four channels, set up for one instruction a channel.
struct TapPair {
  int32_t inputs[2];
  uint32_t weights[4];
};

constexpr int32_t kMostPairs = 13;  // A 5x5 filter.
// Setting the pairs up costs about as much as this many pixels save.
constexpr int32_t kFewestPixels = 4;

// For each of the four lanes, a's in the low half and b's in the high.
TARN_INLINE void pair_up(uint32_t a, uint32_t b, uint32_t (&pairs)[4]) {
  const uint32_t low = low_halves(a, b);
  const uint32_t high = high_halves(a, b);
  pairs[0] = even_int8(low);
  pairs[1] = odd_int8(low);
  pairs[2] = even_int8(high);
  pairs[3] = odd_int8(high);
}

// What ends the sums of four channels.
class FourChannels {
 public:
  TARN_INLINE FourChannels(const Channels& channels, int32_t lane)
      : channels_(channels),
        lane_(lane),
        finish_(channels.zero_point, channels.limits),
        usual_(!is_narrow(channels.limits)) {
    TARN_EACH_LANE {
      const Multiplier m = channels.multiplier(lane + i);
      usual_ = usual_ && shrinks(m);
      shrinks_[i] = Shrink(m);
      biases[i] = portable::bias_of<int32_t>(channels, lane + i);
    }
  }

  TARN_INLINE void write(const int32_t (&sums)[4], uint8_t* out) const {
    if (__builtin_expect(usual_, 1)) {
      TARN_EACH_LANE store(out, i, finish_(shrinks_[i].twice(sums[i])));
    } else {
      write_carefully(channels_, lane_, sums[0], sums[1], sums[2], sums[3], out);
    }
  }

  int32_t biases[4];

 private:
  static TARN_NOINLINE void write_carefully(const Channels& channels, int32_t lane, int32_t a,
                                            int32_t b, int32_t c, int32_t d, uint8_t* out) {
    const ToInt8<true> finish(channels.zero_point, channels.limits);
    const int32_t sums[] = {a, b, c, d};
    for (int32_t i = 0; i < 4; ++i)
      store(out, i, finish(twice_rescaled(sums[i], channels, lane + i)));
  }

  const Channels& channels_;
  int32_t lane_;
  ToInt8<false> finish_;
  Shrink shrinks_[4];
  bool usual_;
};

TARN_NOINLINE void convolve_by_pairs(const Depthwise& d, int32_t lane) {
  FourChannels four(d.channels, lane);
  TapPair pairs[kMostPairs];
  TapPair* end = pairs;
  // Inputs keep their zero point, and the biases make up for it.
  const uint32_t minus_zero = in_both_halves(-d.channels.input_zero_point);
  for (int32_t t = 0; t < d.tap_count; t += 2, ++end) {
    const bool odd_one = t + 1 == d.tap_count;
    const Tap first = d.taps[t];
    const Tap second = d.taps[odd_one ? t : t + 1];
    end->inputs[0] = first.input + lane;
    end->inputs[1] = second.input + lane;
    pair_up(load<uint32_t>(d.weights + lane + first.weight),
            odd_one ? 0 : load<uint32_t>(d.weights + lane + second.weight), end->weights);
    TARN_EACH_LANE four.biases[i] = add_both_products(four.biases[i], end->weights[i], minus_zero);
  }
  portable::for_each_pixel(d, [&](const uint8_t* in, uint8_t* out) {
    int32_t sums[4];
    TARN_EACH_LANE sums[i] = four.biases[i];
    const TapPair* pair = pairs;
    do {
      uint32_t x[4];
      pair_up(load<uint32_t>(in + pair->inputs[0]), load<uint32_t>(in + pair->inputs[1]), x);
      TARN_EACH_LANE sums[i] = add_both_products(sums[i], x[i], pair->weights[i]);
    } while (++pair != end);
    four.write(sums, out + lane);
  });
}

// With no set-up. kOneInput: all four lanes read the same input channel.
template <bool kOneInput>
TARN_NOINLINE void convolve_by_taps(const Depthwise& d, int32_t lane) {
  const FourChannels four(d.channels, lane);
  const uint32_t minus_zero = in_both_halves(-d.channels.input_zero_point);
  const uint8_t* weights = d.weights + lane;
  const int32_t input_lane = kOneInput ? (d.phase + lane) / d.depth_multiplier : lane;
  const Tap* const end = d.taps + d.tap_count;
  portable::for_each_pixel(d, [&](const uint8_t* pixel, uint8_t* out) {
    const uint8_t* in = pixel + input_lane;
    int32_t sums[4];
    TARN_EACH_LANE sums[i] = four.biases[i];
    _Pragma("GCC unroll 2") for (const Tap* tap = d.taps; tap != end; ++tap) {
      const auto w = load<uint32_t>(weights + tap->weight);
      if constexpr (kOneInput) {
        const uint32_t x = load<int8_t>(in + tap->input) + minus_zero;  // Only its low half counts.
        sums[0] = add_low_product(sums[0], even_int8(w), x);
        sums[2] = add_high_by_low(sums[2], even_int8(w), x);
        sums[1] = add_low_product(sums[1], odd_int8(w), x);
        sums[3] = add_high_by_low(sums[3], odd_int8(w), x);
      } else {
        const auto x = load<uint32_t>(in + tap->input);
        sums[0] = add_low_product(sums[0], even_int8(w), add_even_int8(minus_zero, x));
        sums[2] = add_high_product(sums[2], even_int8(w), add_even_int8(minus_zero, x));
        sums[1] = add_low_product(sums[1], odd_int8(w), add_odd_int8(minus_zero, x));
        sums[3] = add_high_product(sums[3], odd_int8(w), add_odd_int8(minus_zero, x));
      }
    }
    four.write(sums, out + lane);
  });
}

}  // namespace

void convolve(const Depthwise& d) {
  const bool by_pairs =
      d.rows * d.pixels >= kFewestPixels && d.tap_count > 0 && d.tap_count <= 2 * kMostPairs;
  for (int32_t lane = 0; lane < d.lanes;) {
    const bool four = lane + 4 <= d.lanes;
    if (four && d.depth_multiplier == 1) {
      (by_pairs ? convolve_by_pairs : convolve_by_taps<false>)(d, lane);
    } else if (four && (d.phase + lane) % d.depth_multiplier + 4 <= d.depth_multiplier) {
      convolve_by_taps<true>(d, lane);
    } else {
      portable::convolve_lane<int8_t>(d, lane++);
      continue;
    }
    lane += 4;
  }
}

}  // namespace tarn::arm_dsp
#endif  // TARN_HAS_ARM_DSP
