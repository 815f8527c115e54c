// Maps from accumulators to results, on the DSP extension.
#pragma once

#include "tarn/backends/arm_dsp/detect.h"
#include "tarn/backends/host_stub.h"
#include "tarn/backends/selection.h"

#if TARN_HAS_ARM_DSP
#include "tarn/backends/arm_dsp/rescale.h"
#include "tarn/backends/portable/map.h"
#endif

namespace tarn::arm_dsp {

#if TARN_HAS_ARM_DSP

template <class From, class To, class Apply>
TARN_INLINE void map_with(const Block& block, Apply apply) {
  const int32_t lanes = block.lanes;
  portable::for_each_pixel(block, [&](const uint8_t* in, uint8_t* out) {
    int32_t left = lanes;
    for (; !kOptimizesSize && left >= 4; left -= 4, in += 4 * sizeof(From), out += 4 * sizeof(To)) {
      _Pragma("GCC unroll 4") for (int32_t i = 0; i < 4; ++i)
          store<To>(out, i, apply(load<From>(in, i)));
    }
    for (int32_t i = 0; i < left; ++i) store<To>(out, i, apply(load<From>(in, i)));
  });
}

// The same for rare cases, in less code.
template <class From, class To, class Apply>
TARN_INLINE void map_compactly(const Block& block, Apply apply) {
  portable::for_each_pixel(block, [&](const uint8_t* in, uint8_t* out) {
    for (int32_t i = 0; i < block.lanes; ++i) store<To>(out, i, apply(load<From>(in, i)));
  });
}

template <class From, class To>
void divide(const Block& block, const MapParams& p) {
  const ClampRange clamp_range = p.limits;
  const int32_t count = p.count;
  using Small = SmallDivider<To, 32>;
  if (!kSmallCode && Small::takes(count) && is_whole_range<To>(clamp_range)) {
    const int32_t m = Small::multiplier(count);
    return map_with<From, To>(
        block, [m](int32_t x) { return static_cast<To>(add_rounded_top_word(0, x, m)); });
  }
  map_compactly<From, To>(block, [count, clamp_range](int32_t x) {
    return static_cast<To>(
        clamp((x + (x < 0 ? -(count / 2) : count / 2)) / count, clamp_range.low, clamp_range.high));
  });
}

template <class From, class To>
void requantize(const Block& block, const MapParams& p) {
  const auto offset = static_cast<int32_t>(p.offset);
  const Multiplier m = within_32_bits(p.multiplier);
  if (!kSmallCode && m.shift < 0 && m.value >= 0 && is_whole_range<To>(p.limits)) {
    // As Shrink does it, but a mean's multiplier may be below 2^30. Its double then fits int32, and
    // `overflow_mask` leaves out the addition of x that corrects for an overflow.
    const Shrink shrink(m);
    const int32_t overflow_mask = static_cast<int32_t>(shrink.doubled) >> 31;
    const int32_t addend = 2 * p.zero_point + 1;
    return map_with<From, To>(block, [=](int32_t stored) {
      const int32_t x = wrapping_subtract(stored, offset);
      const int32_t high = add_rounded_top_word(x & overflow_mask, x, shrink.doubled);
      return static_cast<To>(saturated_half<To>((high + (high >> 31)) >> shrink.bits, addend));
    });
  }
  const int32_t zero_point = p.zero_point;
  constexpr bool kMayGrow = !kSmallCode && kSame<From, int32_t> && kSame<To, int16_t>;
  if (kMayGrow && m.shift <= 13 && m.value >= 1 << 30 && is_whole_range<To>(p.limits)) {
    // A left shift leaves one rounding. Sums beyond 18 bits saturate either way.
    const uint32_t doubled = Shrink(m).doubled;
    return map_with<From, To>(block, [=](int32_t stored) {
      const int32_t x =
          wrapping_shift_left(__builtin_arm_ssat(wrapping_subtract(stored, offset), 18), m.shift);
      return static_cast<To>(saturated<To>(add_rounded_top_word(x, x, doubled) + zero_point));
    });
  }
  const ClampRange clamp_range = p.limits;
  map_compactly<From, To>(block, [=](int32_t x) {
    return portable::to_quantized<To>(rescale_saturating(wrapping_subtract(x, offset), m),
                                      zero_point, clamp_range);
  });
}

// Division takes 14 cycles. A product with the reciprocal is within 2^-13 of the quotient wherever
// that doesn't saturate, so it rounds the same way unless it is about that near to a half.
inline void quantize(const Block& block, const MapParams& p) {
#ifdef __ARM_FP
  constexpr int32_t kDoubt = 16;  // With 16 fraction bits.
  const float scale = p.factor;
  const int32_t zero_point = p.zero_point;
  if (scale > 1e-30F && scale < 1e30F && is_whole_range<int8_t>(p.limits)) {
    const float inverse = 65536 / scale;
    const int32_t addend = zero_point * 65536 + 32768 + kDoubt;
    return map_with<float, int8_t>(block, [=](float x) {
      // The instruction saturates, and takes NaN to 0.
      float converted;
      __asm__("vcvt.s32.f32 %0, %1" : "=t"(converted) : "t"(x * inverse));
      const auto sum = static_cast<int32_t>(add_saturating(bit_cast<uint32_t>(converted), addend));
      const bool is_clear = (sum & (0xFFFF & -2 * kDoubt)) != 0;
      return static_cast<int8_t>(saturated<int8_t>(
          __builtin_expect(is_clear, 1) ? sum >> 16 : round_to_int(Exact(x) / scale) + zero_point));
    });
  }
#endif
  portable::map<MapOp::kQuantize, float, int8_t>(block, p);
}

#endif  // TARN_HAS_ARM_DSP

using Quantizes = Entry<MapLoop, MapOp::kQuantize, float, int8_t, TARN_LOOP(ARM_DSP, quantize)>;

template <class From, class To>
using Divides = Entry<MapLoop, MapOp::kDivide, From, To, TARN_LOOP(ARM_DSP, divide<From, To>)>;

template <class From, class To = int8_t>
using Requantizes =
    Entry<MapLoop, MapOp::kRequantize, From, To, TARN_LOOP(ARM_DSP, requantize<From, To>)>;

template <Subset kSubset = Subset::kAll>
constexpr Offer<MapLoop> select_map(const MapKind& kind) {
  return select_from<MapLoop, Divides<int16_t, int8_t>, Divides<int32_t, int8_t>,
                     Divides<int16_t, uint8_t>, Divides<int32_t, int16_t>, Requantizes<int8_t>,
                     Requantizes<int16_t>, Requantizes<int32_t>, Requantizes<int32_t, int16_t>,
                     Quantizes>(key_of<kSubset>(kind.op, kind.from, kind.to));
}

}  // namespace tarn::arm_dsp
