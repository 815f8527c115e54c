// int8 and int16 operators of two inputs, on the DSP extension.
#pragma once

#include "tarn/backends/arm_dsp/detect.h"
#include "tarn/backends/binary_loops.h"
#include "tarn/backends/host_stub.h"
#include "tarn/backends/selection.h"

#if TARN_HAS_ARM_DSP
#include "tarn/backends/arm_dsp/rescale.h"
#include "tarn/backends/portable/binary.h"
#endif

namespace tarn::arm_dsp {

#if TARN_HAS_ARM_DSP

// rescale((x - zero_point) << kHeadroom, m), for m <= 1/2.
template <int32_t kHeadroom>
class Term {
 public:
  Term(int32_t zero_point, Multiplier m)
      : zero_point_(zero_point), shrink_(m), is_half_(m.shift == 0) {}

  TARN_INLINE int32_t operator()(int32_t stored) const {
    const int32_t x = stored - zero_point_;
    const int32_t half = kHeadroom == 0 ? (x + 1) >> 1 : x * (1 << kHeadroom >> 1);
    return is_half_ ? half : (shrink_.twice(kHeadroom == 0 ? x : 2 * half) + 1) >> 1;
  }

 private:
  int32_t zero_point_;
  Shrink shrink_;
  bool is_half_;
};

// ADD always has a term whose multiplier is one half, which is only a shift. With that one known,
// the loop has no branch, and fits the registers.
template <class T, bool kFirstIsHalf>
TARN_NOINLINE void add_with_half(const Binary& b, const BinaryParams& p) {
  constexpr int32_t kHeadroom = headroom_of(BinaryOp::kAdd, sizeof(T));
  const Multiplier other = kFirstIsHalf ? p.second : p.first;
  // A multiplier of one half can also be written as just below 1, with one more bit of shift.
  const Shrink rescale_other(other.shift == 0 ? Multiplier{INT32_MAX, -1} : other);
  const int32_t other_zero =
      (kFirstIsHalf ? p.second_zero_point : p.first_zero_point) * (1 << kHeadroom);
  const int32_t start =
      1 - (kFirstIsHalf ? p.first_zero_point : p.second_zero_point) * (1 << kHeadroom);
  const Shrink shrink(p.result);
  const int32_t addend = 2 * p.zero_point + 1;
  // Both terms are doubled, so that one shift finishes the rounding of their sum.
  const auto halved = [=](int32_t x) { return x * (1 << kHeadroom) + start; };
  const auto rescaled = [=](int32_t x) {
    return rescale_other.twice(x * (1 << kHeadroom) - other_zero);
  };
  portable::combine_with<T>(
      b, [=](int32_t y) { return kFirstIsHalf ? rescaled(y) : halved(y); },
      [=](int32_t x, int32_t y) {
        const int32_t sum = ((kFirstIsHalf ? halved(x) : rescaled(x)) + y) >> 1;
        return static_cast<T>(saturated_half<T>(shrink.twice(sum), addend));
      });
}

constexpr bool is_half(Multiplier m) { return m.value == 1 << 30 && m.shift == 0; }

template <BinaryOp kOp, class T, bool kNarrow>
void combine_shrinking(const Binary& b, const BinaryParams& p) {
  const Shrink shrink(p.result);
  const ToElement<T, kNarrow> finish(p.zero_point, p.limits);
  const int32_t first_zero = p.first_zero_point;
  const int32_t second_zero = p.second_zero_point;
  const auto centre = [=](int32_t y) { return y - second_zero; };
  if constexpr (adds_terms(kOp)) {
    const Term<headroom_of(kOp, sizeof(T))> first(first_zero, p.first);
    const Term<headroom_of(kOp, sizeof(T))> second(second_zero, p.second);
    const int32_t sign = kOp == BinaryOp::kSubtract && p.swapped ? -1 : 1;
    portable::combine_with<T>(b, second, [=](int32_t a, int32_t y) {
      const int32_t sum = kOp == BinaryOp::kAdd ? first(a) + y : first(a) - y;
      return finish(shrink.twice(sum * (kOp == BinaryOp::kSquaredDifference ? sum : sign)));
    });
  } else if constexpr (kOp == BinaryOp::kMultiply) {
    portable::combine_with<T>(b, centre, [=](int32_t a, int32_t y) {
      return finish(shrink.twice((a - first_zero) * y));
    });
  } else {
    // This branch sees no negative values, so rounding halves up is the same as away from zero.
    const uint32_t doubled = Shrink(p.first).doubled;
    const int32_t left = max(p.first.shift, int32_t{0});
    const int32_t right = left - p.first.shift;
    portable::combine_with<T>(b, centre, [=](int32_t a, int32_t y) {
      const int32_t x = a - first_zero;
      return finish(x < 0 ? shrink.twice(x * y)
                          : 2 * add_rounded_top_word(x << left, x << left, doubled) >> right);
    });
  }
}

template <BinaryOp kOp, class T>
void combine(const Binary& b, const BinaryParams& p) {
  bool suits = shrinks(p.result);
  if (adds_terms(kOp)) suits = suits && p.first.value != 0 && p.second.value != 0;
  if (kOp == BinaryOp::kPrelu) suits = suits && p.first.value != 0 && p.first.shift < 14;
  // Only ADD and MUL often have a fused activation, so only they get a variant that clamps.
  constexpr bool kClamps = kOp == BinaryOp::kAdd || kOp == BinaryOp::kMultiply;
  const bool narrow = !is_whole_range<T>(p.limits);
  if (!suits || (narrow && !kClamps)) {
    return portable::combine<kOp, T, T>(b, p);
  }
  if constexpr (!kSmallCode && kOp == BinaryOp::kAdd && kSame<T, int8_t>) {
    if (!narrow && is_half(p.first)) return add_with_half<T, true>(b, p);
    if (!narrow && is_half(p.second)) return add_with_half<T, false>(b, p);
  }
  (narrow ? combine_shrinking<kOp, T, kClamps> : combine_shrinking<kOp, T, false>)(b, p);
}

template <BinaryOp kOp, class T>
void combine_extremes(const Binary& job, const BinaryParams& /*params*/) {
  constexpr bool kLarger = kOp == BinaryOp::kMaximum;
  constexpr int32_t kPerWord = 4 / sizeof(T);
  const Binary b = job;
  const int32_t words = b.lanes / kPerWord;
  for (int32_t row = 0; row < b.rows; ++row) {
    for (int32_t pixel = 0; pixel < b.pixels; ++pixel) {
      const uint8_t* in = b.in + row * b.in_row_step + pixel * b.in_pixel_step;
      const uint8_t* second = b.second + row * b.second_row_step + pixel * b.second_pixel_step;
      uint8_t* out = b.out + row * b.out_row_step + pixel * b.out_pixel_step;
      const uint32_t scalar = in_all_lanes(load<T>(second));
      for (int32_t i = 0; i < words; ++i) {
        const uint32_t y = b.second_is_scalar ? scalar : load<uint32_t>(second, i);
        store(out, i, extreme<T, kLarger>(load<uint32_t>(in, i), y));
      }
      for (int32_t i = words * kPerWord; i < b.lanes; ++i) {
        const T y = load<T>(second, b.second_is_scalar ? 0 : i);
        store(out, i, kLarger ? max(load<T>(in, i), y) : min(load<T>(in, i), y));
      }
    }
  }
}

#endif  // TARN_HAS_ARM_DSP

template <BinaryOp kOp, class T>
using Combines = Entry<BinaryLoop, kOp, T, T, TARN_LOOP(ARM_DSP, combine<kOp, T>)>;

template <BinaryOp kOp, class T>
using CombinesExtremes = Entry<BinaryLoop, kOp, T, T, TARN_LOOP(ARM_DSP, combine_extremes<kOp, T>)>;

template <class... T>
constexpr Offer<BinaryLoop> select_binary_for(Key<BinaryOp> key) {
  using Op = BinaryOp;
  return select_from<BinaryLoop, Combines<Op::kAdd, T>..., Combines<Op::kMultiply, T>...,
                     Combines<Op::kSubtract, T>..., Combines<Op::kSquaredDifference, T>...,
                     Combines<Op::kPrelu, int8_t>, CombinesExtremes<Op::kMaximum, T>...,
                     CombinesExtremes<Op::kMinimum, T>...>(key);
}

constexpr Offer<BinaryLoop> select_binary(const BinaryKind& kind) {
  return select_binary_for<int8_t, int16_t>(key_of(kind.op, kind.first, kind.second));
}

}  // namespace tarn::arm_dsp
