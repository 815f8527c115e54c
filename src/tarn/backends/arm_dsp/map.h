// Finishing totals, and int8 ADD and MUL, on the DSP extension.
#pragma once

#include "tarn/backends/arm_dsp/instructions.h"

namespace tarn::arm_dsp {

template <class From, class To, class Apply>
TARN_INLINE void map_with(const Block& block, Apply apply) {
  const int32_t lanes = block.lanes;
  portable::for_each_pixel(block, [&](const uint8_t* in, uint8_t* out) {
    int32_t left = lanes;
    for (; left >= 4; left -= 4, in += 4 * sizeof(From), out += 4 * sizeof(To)) {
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
  const Limits limits = p.limits;
  const int32_t count = p.count;
  // x * m / 2^32 rounded, with m just above 2^32 / count. The excess sends halves away from zero,
  // and stays under half a step of 1 / count while |x| * count < 2^31.
  constexpr int32_t kMostTerms = sizeof(To) == 1 ? 2048 : 255;
  if (count > 2 && count <= kMostTerms && limits.low == lowest<To>() &&
      limits.high == highest<To>()) {
    const uint32_t m = UINT32_MAX / count + ((count & (count - 1)) == 0 ? 2 : 1);
    return map_with<From, To>(
        block, [m](int32_t x) { return static_cast<To>(add_rounded_top_word(0, x, m)); });
  }
  map_compactly<From, To>(block, [count, limits](int32_t x) {
    return static_cast<To>(
        clamp((x + (x < 0 ? -(count / 2) : count / 2)) / count, limits.low, limits.high));
  });
}

template <class From>
void requantize_to_int8(const Block& block, const MapParams& p) {
  const auto offset = static_cast<int32_t>(p.offset);
  const Multiplier m = within_32_bits(p.multiplier);
  if (shrinks(m) && !is_narrow(p.limits)) {
    const Shrink shrink(m);
    const ToInt8<false> finish(p.zero_point, p.limits);
    return map_with<From, int8_t>(block,
                                  [=](int32_t x) { return finish(shrink.twice(x - offset)); });
  }
  const int32_t zero_point = p.zero_point;
  const Limits limits = p.limits;
  map_compactly<From, int8_t>(block, [=](int32_t x) {
    return portable::to_quantized<int8_t>(rescale_saturating(x - offset, m), zero_point, limits);
  });
}

// rescale((x - zero_point) << 20, m), for m <= 1/2.
class Addend {
 public:
  Addend(int32_t zero_point, Multiplier m)
      : zero_point_(zero_point), shrink_(m), is_half_(m.shift == 0) {}

  TARN_INLINE int32_t operator()(int32_t stored) const {
    const int32_t half = (stored - zero_point_) * (1 << (kAddHeadroomBits - 1));
    return is_half_ ? half : (shrink_.twice(2 * half) + 1) >> 1;
  }

 private:
  int32_t zero_point_;
  Shrink shrink_;
  bool is_half_;
};

// Walks the block along whichever level keeps the second operand the same, if one does.
template <class Prepare, class Apply>
TARN_INLINE void combine_with(const Binary& job, Prepare prepare, Apply apply) {
  const Binary b = job;
  const bool across = b.second_pixel_step == 0 && b.pixels > 1 && !b.second_is_scalar;
  const int32_t lines = across ? b.lanes : b.pixels;
  const int32_t length = across ? b.pixels : b.lanes;
  const int32_t in_step = across ? b.in_pixel_step : 1;
  const int32_t out_step = across ? b.out_pixel_step : 1;
  for (int32_t row = 0; row < b.rows; ++row) {
    for (int32_t line = 0; line < lines; ++line) {
      const uint8_t* in = b.in + row * b.in_row_step + line * (across ? 1 : b.in_pixel_step);
      const uint8_t* second =
          b.second + row * b.second_row_step + line * (across ? 1 : b.second_pixel_step);
      uint8_t* out = b.out + row * b.out_row_step + line * (across ? 1 : b.out_pixel_step);
      if (across || b.second_is_scalar) {
        const int32_t y = prepare(load<int8_t>(second));
        for (int32_t left = length; left != 0; --left, in += in_step, out += out_step) {
          store(out, 0, apply(load<int8_t>(in), y));
        }
      } else {
        for (int32_t i = 0; i < length; ++i) {
          store(out, i, apply(load<int8_t>(in, i), prepare(load<int8_t>(second, i))));
        }
      }
    }
  }
}

template <BinaryOp kOp, bool kNarrow>
void combine_shrinking(const Binary& b, const BinaryParams& p) {
  const Shrink shrink(p.result);
  const ToInt8<kNarrow> finish(p.zero_point, p.limits);
  if constexpr (kOp == BinaryOp::kAdd) {
    const Addend first(p.first_zero_point, p.first);
    combine_with(b, Addend(p.second_zero_point, p.second),
                 [=](int32_t a, int32_t y) { return finish(shrink.twice(first(a) + y)); });
  } else {
    const int32_t first_zero = p.first_zero_point;
    const int32_t second_zero = p.second_zero_point;
    combine_with(
        b, [=](int32_t y) { return y - second_zero; },
        [=](int32_t a, int32_t y) { return finish(shrink.twice((a - first_zero) * y)); });
  }
}

template <BinaryOp kOp>
void combine(const Binary& b, const BinaryParams& p) {
  if (!shrinks(p.result) ||
      (kOp == BinaryOp::kAdd && (p.first.value == 0 || p.second.value == 0))) {
    return portable::offer_binary({kOp, Lane::kI8}).loops->combine(b, p);
  }
  (is_narrow(p.limits) ? combine_shrinking<kOp, true> : combine_shrinking<kOp, false>)(b, p);
}

}  // namespace tarn::arm_dsp
