// The output stage of matrix products and depthwise convolution. The multiply-accumulate loops
// leave raw accumulators in a buffer, and this requantises them. As two passes, each has all the
// registers.
#pragma once

#include "tarn/backends/arm_dsp/rescale.h"
#include "tarn/backends/portable/weighted.h"

namespace tarn::arm_dsp {

constexpr int32_t kSumChannels = 64;
// The assembly writes up to three accumulators past the end, and has this size built in.
using SumRow = int32_t[kSumChannels + 4];

inline constexpr int32_t kNoBiases[kSumChannels] = {};

// Clamps a block's outputs where they lie. Converters choose scales for which saturation already
// applies the activation, so this is rare.
template <class T>
void clamp_outputs(const Block& block, ClampRange clamp_range);

// The sums of one or two pixels, for a run of channels. T is the type of the outputs.
template <class T>
class Sums {
 public:
  TARN_INLINE_FOR_SPEED Sums(const Channels& channels, bool raw)
      : channels_(channels),
        addend_(2 * channels.zero_point + 1),
        raw_(raw),
        usual_(channels.shrinks && !raw && !(kSame<T, int16_t> && channels.wide) &&
               !(kSmallCode && channels.bias == nullptr)),
        narrow_(!is_whole_range<T>(channels.limits)) {}

  TARN_INLINE_FOR_SPEED void choose_channels(int32_t first, int32_t count) {
    const int32_t index = channels_.per_channel ? first : 0;
    first_ = first;
    count_ = count;
    bias_ = channels_.bias == nullptr
                ? reinterpret_cast<const uint8_t*>(kSmallCode ? nullptr : kNoBiases)
                : channels_.bias + 4 * first;
    multipliers_ = channels_.multipliers + 4 * index;
    shifts_ = channels_.shifts + index;
  }

  // `out` is the first pixel's channel 0, and the second pixel is `stride` further on.
  template <int32_t kPixels>
  TARN_INLINE_FOR_SPEED void write(uint8_t* out, int32_t stride = 0) const {
    if (!usual_) return write_general(kPixels, out, stride);
    out += first_ * kBytes<T>;
    if (kSame<T, int16_t> && channels_.rounds_once) {
      write_rounding<kPixels, kSame<T, int16_t>>(out, stride);
    } else {
      write_rounding<kPixels, false>(out, stride);
    }
    if (narrow_)
      clamp_outputs<T>({nullptr, out, 1, kPixels, count_, 0, 0, 0, stride}, channels_.limits);
  }

  SumRow of_pixel[2];

 private:
  template <int32_t kPixels, bool kOnce>
  TARN_INLINE void write_rounding(uint8_t* out, int32_t stride) const {
    if (channels_.per_channel) return write_usual<kPixels, kOnce, true>(out, stride);
    write_usual<kPixels, kOnce, false>(out, stride);
  }

  template <int32_t kPixels, bool kOnce, bool kPerChannel>
  void write_usual(uint8_t* out, int32_t stride) const;
  void write_general(int32_t pixels, uint8_t* out, int32_t stride) const;

  const Channels& channels_;
  const uint8_t* bias_;
  const uint8_t* multipliers_;
  const int8_t* shifts_;
  int32_t addend_;
  int32_t first_;
  int32_t count_;
  bool raw_;
  bool usual_;
  bool narrow_;
};

}  // namespace tarn::arm_dsp
