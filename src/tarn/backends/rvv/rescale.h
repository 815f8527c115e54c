// The roundings of base/fixed_point.h, on vectors of int32. Only for TARN_HAS_RVV.
#pragma once

#include "tarn/backends/rvv/vectors.h"
#include "tarn/backends/weighted_loops.h"

namespace tarn::rvv {

// The instructions round halves up, so negative values are first made one smaller. A product is
// never INT32_MIN.
template <class V>
TARN_INLINE V rescale_lanes(V x, Multiplier m, size_t n) {
  if (m.shift > 0) x = __riscv_vsll(x, m.shift, n);
  x = __riscv_vsmul(x, m.value, __RISCV_VXRM_RNU, n);
  if (m.shift >= 0) return x;
  x = __riscv_vadd(x, __riscv_vsra(x, 31, n), n);
  return __riscv_vssra(x, -m.shift, __RISCV_VXRM_RNU, n);
}

template <class V>
TARN_INLINE V clamp_lanes(V x, int32_t low, int32_t high, size_t n) {
  return __riscv_vmin(__riscv_vmax(x, low, n), high, n);
}

template <class V>
TARN_INLINE V rescale_lanes_saturating(V x, Multiplier m, size_t n) {
  if (m.shift > 0) x = clamp_lanes(x, -rescale_limit(m), rescale_limit(m), n);
  return rescale_lanes(x, m, n);
}

// Adds the zero point, clamps and stores.
template <class To, int kGroup>
TARN_INLINE void store_quantized(uint8_t* out, Vector<int32_t, kGroup> x, int32_t zero_point,
                                 ClampRange clamp_range, size_t n) {
  x = clamp_lanes(__riscv_vsadd(x, zero_point, n), clamp_range.low, clamp_range.high, n);
  store_lanes<To, kGroup>(out, convert<To, int32_t>(x, n), n);
}

// Biases lie in the model, at any alignment, so these go as bytes.
TARN_INLINE vint32m4_t load_words(const uint8_t* array, int32_t first, size_t n) {
  return as_signed(__riscv_vreinterpret_u32m4(__riscv_vle8_v_u8m4(array + 4 * first, 4 * n)));
}

TARN_INLINE void store_words(uint8_t* array, int32_t first, vint32m4_t words, size_t n) {
  __riscv_vse8(array + 4 * first, __riscv_vreinterpret_u8m4(as_unsigned(words)), 4 * n);
}

TARN_INLINE vint32m4_t load_biases(const Channels& c, int32_t first, size_t n) {
  return c.bias == nullptr ? Vectors<int32_t, 1>::splat(0, n) : load_words(c.bias, first, n);
}

// Calls visit(finish), where finish(out, sums) writes the outputs of n channels from `first` on.
// What depends only on the channels is worked out once, for all the pixels that `visit` finishes.
template <class Visit>
TARN_INLINE void with_channel_scaling(const Channels& c, int32_t first, size_t n, Visit visit) {
  const int32_t zero_point = c.zero_point;
  const ClampRange clamp_range = c.limits;
  const vint32m4_t multipliers = c.per_channel
                                     ? load_words(c.multipliers, first, n)
                                     : Vectors<int32_t, 1>::splat(load<int32_t>(c.multipliers), n);
  const vint8m1_t shifts = c.per_channel ? Vectors<int8_t, 1>::load(c.shifts + first, n)
                                         : Vectors<int8_t, 1>::splat(c.shifts[0], n);
  const bool all_shift_right = __riscv_vfirst(__riscv_vmsge(shifts, 0, n), n) < 0;
  const vuint32m4_t right =
      __riscv_vzext_vf4(as_unsigned(__riscv_vmax(__riscv_vneg(shifts, n), 0, n)), n);
  visit([&](uint8_t * out, vint32m4_t x) __attribute__((always_inline)) {
    if (__builtin_expect(all_shift_right, 1)) {
      x = __riscv_vsmul(x, multipliers, __RISCV_VXRM_RNU, n);
      x = __riscv_vadd(x, __riscv_vsra(x, 31, n), n);
    } else {
      x = __riscv_vsll(x, __riscv_vzext_vf4(as_unsigned(__riscv_vmax(shifts, 0, n)), n), n);
      x = __riscv_vsmul(x, multipliers, __RISCV_VXRM_RNU, n);
      x = __riscv_vadd_mu(__riscv_vmslt(shifts, 0, n), x, x, __riscv_vsra(x, 31, n), n);
    }
    store_quantized<int8_t, 1>(out, __riscv_vssra(x, right, __RISCV_VXRM_RNU, n), zero_point,
                               clamp_range, n);
  });
}

}  // namespace tarn::rvv
