// Integer depthwise convolution for cores that multiply one or two values at a time. The inputs of
// a line of pixels are first copied into strips, where each window is contiguous.
#pragma once

#include "tarn/backends/portable/depthwise.h"
#include "tarn/backends/word/operands.h"
#include "tarn/backends/word/sliding_window.h"

namespace tarn::word {

// A line's inputs and weights for four lanes, which one load of bytes brings in together. Each word
// of a strip holds two lanes as int16.
struct Strips {
  static constexpr int32_t kMaxTaps = 50;
  static constexpr int32_t kLength = 96;
  // A loop may round the taps up by this many. Their weights are 0.
  static constexpr int32_t kSpare = 8;
  static constexpr int32_t kWeightsEach = kMaxTaps + kSpare;

  int32_t taps;
  int32_t advance;
  int32_t pixels;
  // Here and in the sums, slot 2 * s + h stands for half h of strip s.
  uint32_t inputs[2][kLength + kSpare];
  alignas(4) int16_t weights[4 * kWeightsEach];
};

// The slot of each of four lanes. Bytes are unpacked by masks, so the even ones share a strip, and
// so do the odd ones.
template <class T>
constexpr int32_t slot_of(int32_t lane) {
  return sizeof(T) == 1 ? lane / 2 + lane % 2 * 2 : lane;
}

// Convolves four lanes at a time. Dot has
//   static constexpr int32_t weight_index(int32_t slot, int32_t tap);
//   static void accumulate(const Strips&, TileSums* sums);
template <class T, class Dot>
class FourLanes {
 public:
  TARN_INLINE explicit FourLanes(const Depthwise& d)
      : d_(d), lines_(d), stage_(d.channels, d.tap_count, false), window_(d, lines_, 1) {
    strips_.taps = window_.taps();
    strips_.advance = window_.advance();
    for (int32_t tap = strips_.taps; tap < strips_.taps + Strips::kSpare; ++tap) {
      TARN_UNROLL for (int32_t slot = 0; slot < 4; ++slot)
          strips_.weights[Dot::weight_index(slot, tap)] = 0;
    }
  }

  // The first `lanes`, a multiple of 4.
  TARN_NOINLINE void convolve(int32_t lanes) {
    const int32_t max_pixels = min(window_.pixels_in(Strips::kLength), kTilePixels);
    for (int32_t first = 0; first < lanes; first += 4) {
      choose_lanes(first);
      lines_.for_each_piece(d_.in + first * kBytes<T>, d_.out + first * kBytes<T>, max_pixels,
                            [this](const uint8_t* in, uint8_t* out, int32_t pixels) {
                              convolve_piece(in, out, pixels);
                            });
    }
  }

 private:
  // int8 inputs get this added, which is cheaper than extending their signs.
  static constexpr int32_t kInputOffset = sizeof(T) == 1 ? 128 : 0;

  TARN_NOINLINE void choose_lanes(int32_t first) {
    stage_.prepare(first, 4, outputs_);
    const uint8_t* const weights = d_.weights + first;
    int16_t* to = strips_.weights;
    int32_t weight_sums[4] = {};
    for (int32_t tap = 0, taps = window_.taps(); tap < taps; ++tap) {
      const uint8_t* const four = weights + window_[tap].weight;
      TARN_UNROLL for (int32_t lane = 0; lane < 4; ++lane) {
        const int32_t weight = load<int8_t>(four, lane);
        to[Dot::weight_index(slot_of<T>(lane), 0)] = static_cast<int16_t>(weight);
        weight_sums[lane] += weight;
      }
      to += Dot::weight_index(0, 1);
      keep_in_register(to);
    }
    const int32_t zero = d_.channels.input_zero_point + kInputOffset;
    TARN_UNROLL for (int32_t lane = 0; lane < 4; ++lane) {
      outputs_[lane].add_to_bias(-zero * weight_sums[lane]);
    }
  }

  TARN_NOINLINE void fill_strips(const uint8_t* in) {
    constexpr int32_t kNextStrip = Strips::kLength + Strips::kSpare;
    uint32_t sign_bits = kInputOffset * 0x01010101U;
    uint32_t even_bytes = 0x00FF00FF;
    keep_in_register(sign_bits);
    keep_in_register(even_bytes);
    const auto copy = [=](const uint8_t* from, uint32_t* to) {
      if constexpr (sizeof(T) == 1) {
        const uint32_t bytes = load_aligned<uint32_t>(from) ^ sign_bits;
        to[0] = bytes & even_bytes;
        to[kNextStrip] = bytes >> 8 & even_bytes;
      } else {
        to[0] = load_aligned<uint32_t>(from, 0);
        to[kNextStrip] = load_aligned<uint32_t>(from, 1);
      }
    };
    window_.fill_strip(in, strips_.pixels, reinterpret_cast<uint32_t*>(strips_.inputs), copy);
  }

  TARN_INLINE void convolve_piece(const uint8_t* in, uint8_t* out, int32_t pixels) {
    strips_.pixels = pixels;
    fill_strips(in);
    Dot::accumulate(strips_, sums_);
    TARN_UNROLL for (int32_t lane = 0; lane < 4; ++lane) {
      outputs_[lane].write(sums_[slot_of<T>(lane)], pixels, out + lane * kBytes<T>,
                           lines_.out_stride());
    }
  }

  // The small members come first, where a short offset reaches them.
  const Depthwise& d_;
  const Lines lines_;
  const OutputStage<T> stage_;
  ChannelOutput outputs_[4];
  const SlidingWindow window_;
  TileSums sums_[4];
  Strips strips_;
};

// A function of its own, so that the other ways to convolve don't have its buffers on their stack.
template <class T, class Dot>
TARN_NOINLINE void convolve_fours(const Depthwise& d, int32_t lanes) {
  FourLanes<T, Dot>(d).convolve(lanes);
}

// Convolves the lanes from `first` on, one input channel at a time. Its strip serves as patches,
// and the lanes that read it as the channels of a matrix product, so this suits depth multipliers.
// The Panel is as in operands.h, and its patches must lie at multiples of kPatchMultiple.
template <class T, class Panel>
TARN_NOINLINE void convolve_by_panels(const Depthwise& d, int32_t first) {
  using Patch = typename Panel::Patch;
  constexpr int32_t kLength = 400;
  static_assert(SlidingWindow::kMaxTaps <= Panel::kDepth);
  const Lines lines(d);
  const SlidingWindow window(d, lines, Panel::kPatchMultiple);
  const OutputStage<T> stage(d.channels, d.tap_count, false);
  const int32_t max_pixels = min(window.pixels_in(kLength), kTilePixels);
  const int32_t zero_point = kSame<Patch, int8_t> ? 0 : d.channels.input_zero_point;
  const auto offset_of = [&window](int32_t tap) { return window[tap].weight; };
  Panel panel(d.channels.input_zero_point);
  ChannelOutput outputs[Panel::kChannels];
  // A panel may read on to a multiple of 4, with weights of 0.
  alignas(4) Patch strip[kLength + 3];
  int32_t loaded = -1;
  for (int32_t end = 0; first < d.lanes; first = end) {
    const int32_t input = (d.phase + first) / d.depth_multiplier;
    end = min(d.lanes, (input + 1) * d.depth_multiplier - d.phase);
    const auto convolve_piece = [&](const uint8_t* in, uint8_t* out, int32_t pixels) {
      window.fill_strip(in, pixels, strip, [=](const uint8_t* from, Patch* to) {
        *to = static_cast<Patch>(load<T>(from) - zero_point);
      });
      for (int32_t lane = first; lane < end; lane += Panel::kChannels) {
        const int32_t channels = min(end - lane, Panel::kChannels);
        if (loaded != lane) {
          loaded = lane;
          panel.load(WeightRows<decltype(offset_of)>{d.weights + lane, 1, channels, window.taps(),
                                                     offset_of},
                     false);
          stage.prepare(lane, channels, outputs);
          for (int32_t c = 0; c < channels; ++c) outputs[c].add_to_bias(panel.offset(c));
        }
        TileSums sums[Panel::kChannels];
        panel.accumulate(reinterpret_cast<const uint8_t*>(strip), window.advance() * kBytes<Patch>,
                         pixels, false, sums);
        for (int32_t c = 0; c < channels; ++c) {
          outputs[c].write(sums[c], pixels, out + (lane + c) * kBytes<T>, lines.out_stride());
        }
      }
    };
    lines.for_each_piece(d.in + input * kBytes<T>, d.out, max_pixels, convolve_piece);
  }
}

// Convolves the first `lanes`, a multiple of 4, straight from the input. With nothing to prepare,
// it suits the few pixels at an image's corners. It takes any alignment.
template <class T>
TARN_NOINLINE void convolve_directly(const Depthwise& d, int32_t lanes) {
  constexpr int32_t kLanes = 32;
  const int32_t zero_point = d.channels.input_zero_point;
  const OutputStage<T> stage(d.channels, d.tap_count, false);
  const Tap* const end = d.taps + d.tap_count;
  portable::for_each_pixel(d, [&](const uint8_t* in, uint8_t* out) {
    for (int32_t first = 0; first < lanes; first += kLanes) {
      const int32_t count = min(lanes - first, kLanes);
      int32_t sums[kLanes];
      for (int32_t i = 0; i < count; i += 4) {
        const uint8_t* const inputs = in + (first + i) * kBytes<T>;
        const uint8_t* const weights = d.weights + first + i;
        int32_t four[4] = {};
        for (const Tap* tap = d.taps; tap != end; ++tap) {
          TARN_UNROLL for (int32_t lane = 0; lane < 4; ++lane) {
            four[lane] =
                wrapping_add(four[lane], (load<T>(inputs + tap->input, lane) - zero_point) *
                                             load<int8_t>(weights + tap->weight, lane));
          }
        }
        TARN_UNROLL for (int32_t lane = 0; lane < 4; ++lane) sums[i + lane] = four[lane];
      }
      stage.write_pixel(first, count, sums, out);
    }
  });
}

// Panel may be void, if there is none for T.
template <class T, class Dot, class Panel>
void convolve_by_strips(const Depthwise& d) {
  // Strips and panels keep their sums in 32 bits.
  if (kSame<T, int16_t> && d.channels.wide) return portable::convolve<T>(d);
  const int32_t done = d.depth_multiplier == 1 ? d.lanes & ~3 : 0;
  if (done != 0) {
    const bool by_strips = d.rows * d.pixels > 2 && d.tap_count > 0 &&
                           d.tap_count <= Strips::kMaxTaps && input_address_bits(d) % 4 == 0;
    by_strips ? convolve_fours<T, Dot>(d, done) : convolve_directly<T>(d, done);
  }
  if (done == d.lanes) return;
  if constexpr (!kSame<Panel, void> && !kSmallCode) {
    if (d.tap_count > 0 && d.tap_count <= SlidingWindow::kMaxTaps) {
      return convolve_by_panels<T, Panel>(d, done);
    }
  }
  for (int32_t lane = done; lane < d.lanes; ++lane) portable::convolve_lane<T>(d, lane);
}

}  // namespace tarn::word
