// How a back end holds one operand of an integer product, in the form that its instructions want.
//
// A Panel holds the weights of up to kChannels channels and kDepth inputs, for use with many
// pixels. It has the type Patch, and
//   explicit Panel(int32_t input_zero_point);
//   void load(const WeightRows<...>&, bool merge);
//   void accumulate(patches, patch_stride, pixels, bool merge, TileSums* sums);
//   int32_t offset(int32_t channel) const;     What its sums lack.
// With `merge`, sums and offsets are added to those of the depth so far.
//
// A Vector holds up to kDepth inputs of one pixel, for use with many channels. It has
//   void load(const uint8_t* input, int32_t depth, int32_t zero_point, const uint8_t* weights);
//   void accumulate(weights, weight_stride, channels, int32_t* sums) const;
#pragma once

#include "tarn/backends/word/output_stage.h"

namespace tarn::word {

// The weights of a few channels: `data + channel * channel_stride + offset_of(k)`.
template <class OffsetOf>
struct WeightRows {
  const uint8_t* data;
  int32_t channel_stride;
  int32_t channels;
  int32_t depth;
  OffsetOf offset_of;
};

struct Contiguous {
  TARN_INLINE int32_t operator()(int32_t k) const { return k; }
};

// Copies `count` elements as int16, less their zero point.
template <class T>
TARN_INLINE void widen(const uint8_t* in, int32_t count, int32_t zero_point, uint8_t* out) {
  const auto widen_one = [&](int32_t i) {
    store_aligned(out, i, static_cast<int16_t>(hide_width(load<T>(in, i) - zero_point)));
  };
  const uint8_t* const end = in + count * kBytes<T>;
  if (!kSmallCode) {
    for (const uint8_t* last = end - (count & 3) * kBytes<T>; in != last;) {
      TARN_UNROLL for (int32_t i = 0; i < 4; ++i) widen_one(i);
      in += 4 * sizeof(T);
      out += 4 * sizeof(int16_t);
    }
  }
  TARN_ROLLED for (; in != end; in += sizeof(T), out += sizeof(int16_t)) widen_one(0);
}

}  // namespace tarn::word
