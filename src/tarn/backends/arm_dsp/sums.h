// The output stage of matrix products and depthwise convolution. The multiply-accumulate loops
// leave raw accumulators in a buffer, and this requantises them. As two passes, each has all the
// registers.
#pragma once

#include "tarn/backends/arm_dsp/instructions.h"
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

// Shrink::twice and then saturated_half, in assembly.
// clang-format off
#define TARN_TO_INT8(x, doubled, bits, addend)                                   \
  "smmlar " x ", " x ", " doubled ", " x "\n add " x ", " x ", " x ", asr #31\n" \
  "asrs " x ", " bits "\n qadd " x ", " x ", " addend "\n ssat " x ", #8, " x ", asr #1\n"
// The same where only results from the zero point up matter, and is_rectifiable holds. It takes
// twice the sum, the multiplier as it is, and the addend shifted left by `bits`.
#define TARN_TO_RECTIFIED_INT8(x, multiplier, bits, addend) \
  "smmlar " x ", " x ", " multiplier ", " addend "\n asr " x ", " bits "\n ssat " x ", #8, " x ", asr #1\n"
// For loops whose first round starts their sums, and whose others add to them.
#define TARN_START(sum, inputs, weights) "smuad " sum ", " inputs ", " weights "\n"
#define TARN_ADD(sum, inputs, weights) "smlad " sum ", " inputs ", " weights ", " sum "\n"
// clang-format on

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
    if (!usual_) return write_carefully(kPixels, out, stride);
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
  void write_carefully(int32_t pixels, uint8_t* out, int32_t stride) const;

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

// The unrolling of the less common loops. Small code has little of it.
#if TARN_SMALL_CODE
#define TARN_GROUPS "1"
#define TARN_MORE_GROUPS "2"
#else
#define TARN_GROUPS "4"
#define TARN_MORE_GROUPS "8"
#endif

// Finds the entry into a loop at the label 1 that is unrolled `unroll` times, a power of two, as in
// Duff's device. It turns r9 from a number of rounds into the address to jump to, and clobbers r0
// and r1. A round must be `instructions` 32-bit instructions, and the function must be aligned to 4
// bytes, which `adr` takes for granted.
#define TARN_FIND_ENTRY(unroll, instructions) \
  "rsb r9, r9, #0\n"                          \
  "and r9, r9, #" unroll                      \
  " - 1\n"                                    \
  "mov r0, #4 * " instructions                \
  "\n"                                        \
  "adr.w r1, 1f\n"                            \
  "mla r9, r9, r0, r1\n"                      \
  "orr r9, r9, #1\n"

}  // namespace tarn::arm_dsp
