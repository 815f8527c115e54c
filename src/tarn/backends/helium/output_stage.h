// The output stage: from the accumulators of four channels to their outputs.
#pragma once

#include "tarn/backends/helium/vectors.h"
#include "tarn/backends/portable/weighted.h"

namespace tarn::helium {

// How to requantise. The first two are fast paths for multipliers with a right shift. For int16
// they also need 32-bit accumulators and even addresses. kAny handles everything.
enum class Rounding : uint8_t { kTwice, kOnce, kAny };

// `addresses` is the bitwise OR of the output's address and strides.
template <class T>
TARN_INLINE Rounding rounding_of(const Channels& channels, uintptr_t addresses) {
  if (!channels.shrinks) return Rounding::kAny;
  if (kSame<T, int8_t>) return Rounding::kTwice;
  if (channels.wide || addresses % 2 != 0) return Rounding::kAny;
  return channels.rounds_once ? Rounding::kOnce : Rounding::kTwice;
}

template <class Lanes>
TARN_INLINE int32x4_t bias_at(const Channels& channels, int32_t first, Lanes lanes) {
  return channels.bias == nullptr ? vdupq_n_s32(0)
                                  : Vector<int32_t>::load(channels.bias + 4 * first, lanes);
}

TARN_NOINLINE inline void write_int16_singly(const Channels& channels, int32_t first, Some lanes,
                                             int32x4_t products, uint8_t* pixel) {
  int32_t each[4];
  vstrwq_s32(each, products);
  for (int32_t i = 0; i < 4 && (lanes >> 4 * i) != 0; ++i) {
    portable::store_products<int16_t>(channels, false, pixel, first + i, each[i]);
  }
}

template <class T, Rounding kRounding, class Lanes = All>
class FourChannels {
 public:
  TARN_INLINE FourChannels(const Channels& channels, int32_t first, Lanes lanes = {})
      : channels_(channels),
        first_(first),
        lanes_(lanes),
        bias_(bias_at(channels, first, lanes)),
        rescale_(Rescale::of(channels, first, lanes)) {}

  // `out` is where the first of the four goes.
  TARN_INLINE void write(int32x4_t products, const ToQuantized& quantize, uint8_t* out) const {
    const int32x4_t sums = vaddq_s32(products, bias_);
    if constexpr (kRounding == Rounding::kTwice) {
      store_as<T>(out, quantize(rescale_.shrink(sums)), lanes_);
    } else if constexpr (kRounding == Rounding::kOnce) {
      const int32x4_t high = vqdmulhq_s32(sums, rescale_.value);
      store_as<T>(out, quantize(vrshlq_s32(high, rescale_.shift)), lanes_);
    } else if constexpr (kSame<T, int8_t>) {
      store_as<T>(out, quantize(rescale_.apply(sums)), lanes_);
    } else if constexpr (kSame<Lanes, All>) {
      write_int16_singly(channels_, first_, 0xFFFF, products, out - first_ * kBytes<T>);
    } else {
      write_int16_singly(channels_, first_, lanes_, products, out - first_ * kBytes<T>);
    }
  }

 private:
  const Channels& channels_;
  int32_t first_;
  Lanes lanes_;
  int32x4_t bias_;
  Rescale rescale_;
};

}  // namespace tarn::helium
