// The output stage of matrix products and depthwise convolution. The multiply-accumulate loops
// leave 32-bit sums in a small buffer, and this requantises them. As two passes, each has all the
// registers, and the loops of every instruction set share the second.
#pragma once

#include "tarn/backends/weighted_loops.h"
#include "tarn/backends/word/aligned.h"
#include "tarn/backends/word/rescale.h"

namespace tarn::word {

// A channel's sums are buffered for this many pixels, which share the cost of fetching its bias and
// multiplier.
constexpr int32_t kTilePixels = 24;
using TileSums = int32_t[kTilePixels];

// One channel's requantisation, ready for a run of pixels.
struct ChannelOutput {
  using Loop = void (*)(const ChannelOutput&, const int32_t* sums, int32_t count, uint8_t* out,
                        int32_t stride);

  TARN_INLINE void write(const int32_t* sums, int32_t count, uint8_t* out, int32_t stride) const {
    loop(*this, sums, count, out, stride);
  }

  // For sums that will lack `offset`, modulo 2^32.
  TARN_INLINE void add_to_bias(int32_t offset) { bias = wrapping_add(bias, offset); }

  Loop loop;
  const Channels* channels;
  int32_t bias;
  // The slower loops have no addend here, and the multiplier's own shift.
  QuickShrink scale;
};

// T is the type of the elements. int16 sums must not be wide.
template <class T>
class OutputStage {
 public:
  // Each sum has `depth` products.
  OutputStage(const Channels& channels, int32_t depth, bool raw_sums);

  // Prepares `count` channels from `first` on.
  void prepare(int32_t first, int32_t count, ChannelOutput* outputs) const;

  // Writes `count` channels of one pixel, from `first` on. `out` is the pixel's channel 0.
  void write_pixel(int32_t first, int32_t count, const int32_t* sums, uint8_t* out) const;

 private:
  // Calls visit(bias, multiplier) for each channel.
  template <class Visit>
  void for_each_channel(int32_t first, int32_t count, Visit visit) const;

  const Channels& channels_;
  bool raw_sums_;
  ChannelOutput::Loop quick_ = nullptr;  // For the channels that QuickShrink takes, if any may.
};

}  // namespace tarn::word
