// int8 ADD and MUL on the DSP extension.
#include "tarn/backends/arm_dsp/offers.h"

#if TARN_HAS_ARM_DSP
#include "tarn/backends/arm_dsp/instructions.h"
#endif

namespace tarn::arm_dsp {
namespace {

#if TARN_HAS_ARM_DSP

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

#endif  // TARN_HAS_ARM_DSP

template <BinaryOp kOp>
using Combines = Entry<BinaryLoop, kOp, int8_t, int8_t, TARN_LOOP(ARM_DSP, combine<kOp>)>;

}  // namespace

Offer<BinaryLoop> offer_binary(const BinaryKind& kind) {
  return offer_from<BinaryLoop, Combines<BinaryOp::kAdd>, Combines<BinaryOp::kMultiply>>(
      key_of(kind.op, kind.element, kind.element));
}

}  // namespace tarn::arm_dsp
