// The operators of two inputs, on Helium.
#pragma once

#include "tarn/backends/binary_loops.h"
#include "tarn/backends/helium/detect.h"
#include "tarn/backends/host_stub.h"
#include "tarn/backends/selection.h"

#if TARN_HAS_HELIUM
#include "tarn/backends/helium/vectors.h"
#include "tarn/backends/portable/binary.h"
#include "tarn/backends/unit_reduce.h"
#endif

namespace tarn::helium {

#if TARN_HAS_HELIUM

// Walks the block so that a second operand that pixels share is prepared once.
template <class T, class Work, class Prepare, class Apply>
TARN_INLINE void combine_with(const Binary& job, Prepare prepare, Apply apply) {
  const Binary b = job;
  const auto write = [](uint8_t* out, VectorOf<Work> v, auto lanes) {
    if constexpr (kSame<T, Work>) {
      Vector<T>::store(out, v, lanes);
    } else {
      store_as<T>(out, v, lanes);
    }
  };
  const auto second_at = [&](const uint8_t* second, int32_t i, auto lanes) {
    return prepare(b.second_is_scalar ? Vector<Work>::all(load<T>(second))
                                      : load_as<T, Work>(second + i * kBytes<T>, lanes));
  };
  for (int32_t row = 0; row < b.rows; ++row) {
    const uint8_t* in = b.in + row * b.in_row_step;
    const uint8_t* second = b.second + row * b.second_row_step;
    uint8_t* out = b.out + row * b.out_row_step;
    if (b.second_pixel_step == 0 && b.pixels > 1) {
      for_each_vector<Work>(b.lanes, [&](int32_t i, auto lanes) {
        const auto y = second_at(second, i, lanes);
        const uint8_t* from = in + i * kBytes<T>;
        uint8_t* to = out + i * kBytes<T>;
        TARN_ROLLED for (int32_t left = b.pixels; left != 0;
                         --left, from += b.in_pixel_step, to += b.out_pixel_step) {
          write(to, apply(load_as<T, Work>(from, lanes), y), lanes);
        }
      });
      continue;
    }
    for (int32_t pixel = 0; pixel < b.pixels; ++pixel) {
      const uint8_t* const from = in + pixel * b.in_pixel_step;
      const uint8_t* const other = second + pixel * b.second_pixel_step;
      uint8_t* const to = out + pixel * b.out_pixel_step;
      const auto combine_all = [&](auto second_of) {
        for_each_vector<Work>(b.lanes, [&](int32_t i, auto lanes) {
          const auto x = load_as<T, Work>(from + i * kBytes<T>, lanes);
          write(to + i * kBytes<T>, apply(x, second_of(i, lanes)), lanes);
        });
      };
      if (kSmallCode) {
        combine_all([&](int32_t i, auto lanes) { return second_at(other, i, lanes); });
      } else if (b.second_is_scalar) {
        // Asking within the loop costs it a register that it can't spare.
        combine_all([y = prepare(Vector<Work>::all(load<T>(other)))](int32_t, auto) { return y; });
      } else {
        combine_all([&](int32_t i, auto lanes) {
          return prepare(load_as<T, Work>(other + i * kBytes<T>, lanes));
        });
      }
    }
  }
}

// The rounding shift of Rescale::shrink. Multipliers stay in scalar registers here, since there are
// too few vector ones.
TARN_INLINE int32x4_t shift_down(int32x4_t high, int32_t shift) {
  return vrshlq_n_s32(vaddq_s32(high, vshrq_n_s32(high, 31)), shift);
}

// rescale((x - zero_point) << kHeadroom, m), for m <= 1/2.
template <int32_t kHeadroom>
struct Term {
  int32_t zero_point;
  Multiplier m;

  TARN_INLINE int32x4_t operator()(int32x4_t stored) const {
    const int32x4_t x = vshlq_n_s32(vsubq_n_s32(stored, zero_point), kHeadroom);
    const int32x4_t high = vqrdmulhq_n_s32(x, m.value);
    return m.shift == 0 ? high : shift_down(high, m.shift);
  }
};

template <BinaryOp kOp>
TARN_INLINE void combine_floats(const Binary& b, const BinaryParams& p) {
  const ClampRange clamp_range = p.limits;
  const bool swapped = p.swapped;
  combine_with<float, float>(
      b, [](float32x4_t y) { return is_extreme(kOp) ? as_any_vector(y) : y; },
      [=](float32x4_t x, float32x4_t y) {
        if constexpr (kOp == BinaryOp::kAdd) return clamp_floats(vaddq_f32(x, y), clamp_range);
        if constexpr (kOp == BinaryOp::kMultiply) return clamp_floats(vmulq_f32(x, y), clamp_range);
        if constexpr (kOp == BinaryOp::kSubtract) {
          return clamp_floats(swapped ? vsubq_f32(y, x) : vsubq_f32(x, y), clamp_range);
        }
        if constexpr (kOp == BinaryOp::kSquaredDifference) {
          return vmulq_f32(vsubq_f32(x, y), vsubq_f32(x, y));
        }
        if constexpr (kOp == BinaryOp::kPrelu) {
          return vpselq_f32(x, vmulq_f32(x, y), is_at_least(x, vdupq_n_f32(0)));
        }
        if constexpr (is_extreme(kOp)) {
          // Neither holds if one is NaN. Clang 22 gets the plain test, x != x, wrong.
          constexpr bool kLarger = kOp == BinaryOp::kMaximum;
          const float32x4_t rest = vpselq_f32(kLarger ? y : x, vaddq_f32(x, y), is_above(y, x));
          return vpselq_f32(kLarger ? x : y, rest, is_at_least(x, y));
        }
      });
}

template <BinaryOp kOp, class T>
TARN_INLINE void combine_quantized(const Binary& b, const BinaryParams& p) {
  const uintptr_t second_bits =
      reinterpret_cast<uintptr_t>(b.second) | b.second_row_step | b.second_pixel_step;
  if (p.result.shift >= 0 || !is_aligned<T, T>(b) || second_bits % sizeof(T) != 0) {
    return portable::combine<kOp, T, T>(b, p);
  }
  const auto shrink = [m = p.result](int32x4_t x) {
    return shift_down(vqrdmulhq_n_s32(x, m.value), m.shift);
  };
  const ToQuantized quantize(p.zero_point, p.limits);
  const Term<headroom_of(kOp, sizeof(T))> first{p.first_zero_point, p.first};
  const Term<headroom_of(kOp, sizeof(T))> second{p.second_zero_point, p.second};
  const int32_t sign = p.swapped ? -1 : 1;
  const int32_t left = max(p.first.shift, int32_t{0});
  const auto rescaled = [=](int32x4_t x, int32x4_t y) {
    if constexpr (kOp == BinaryOp::kAdd) {
      return shrink(vaddq_s32(first(x), y));
    } else if constexpr (adds_terms(kOp)) {
      const int32x4_t difference = vsubq_s32(first(x), y);
      return shrink(kOp == BinaryOp::kSubtract ? vmulq_n_s32(difference, sign)
                                               : vmulq_s32(difference, difference));
    } else {
      const int32x4_t a = vsubq_n_s32(x, first.zero_point);
      const int32x4_t product = shrink(vmulq_s32(a, y));
      if constexpr (kOp == BinaryOp::kMultiply) return product;
      // This half is used only where a >= 0, so rounding halves up is the same as away from zero.
      const int32x4_t high = vqrdmulhq_n_s32(vqshlq_r_s32(a, left), first.m.value);
      return vpselq_s32(vrshlq_n_s32(high, first.m.shift - left), product, vcmpgeq_n_s32(a, 0));
    }
  };
  combine_with<T, int32_t>(
      b,
      [=](int32x4_t y) { return adds_terms(kOp) ? second(y) : vsubq_n_s32(y, second.zero_point); },
      [=](int32x4_t x, int32x4_t y) { return quantize(rescaled(x, y)); });
}

template <BinaryOp kOp, class T>
void combine(const Binary& b, const BinaryParams& p) {
  if constexpr (kSame<T, float>) {
    combine_floats<kOp>(b, p);
  } else if constexpr (is_extreme(kOp)) {
    using V = VectorOf<T>;
    combine_with<T, T>(
        b, [](V y) { return y; },
        [](V x, V y) { return kOp == BinaryOp::kMaximum ? larger(x, y) : smaller(x, y); });
  } else {
    combine_quantized<kOp, T>(b, p);
  }
}

#endif  // TARN_HAS_HELIUM

template <BinaryOp kOp, class T>
using Combines = Entry<BinaryLoop, kOp, T, T, TARN_LOOP(HELIUM, combine<kOp, T>)>;

template <class... T>
constexpr Offer<BinaryLoop> select_binary_for(Key<BinaryOp> key) {
  using Op = BinaryOp;
  return select_from<BinaryLoop, Combines<Op::kAdd, T>..., Combines<Op::kMultiply, T>...,
                     Combines<Op::kSubtract, T>..., Combines<Op::kSquaredDifference, T>...,
                     Combines<Op::kMaximum, T>..., Combines<Op::kMinimum, T>...,
                     Combines<Op::kPrelu, int8_t>, Combines<Op::kPrelu, float>>(key);
}

constexpr Offer<BinaryLoop> select_binary(const BinaryKind& kind) {
  return select_binary_for<int8_t, int16_t, float>(key_of(kind.op, kind.first, kind.second));
}

}  // namespace tarn::helium
