// How each reduction combines vectors. Only for TARN_HAS_RVV.
//
// `begin` turns elements into accumulators, `take` adds more elements, and `merge` adds other
// accumulators.
#pragma once

#include "tarn/backends/rvv/vectors.h"

namespace tarn::rvv {

constexpr int kReduceGroup = 2;

template <FoldOp kOp, class In, class Out>
struct ReduceOp {
  using Element = In;
  using Accumulator = Out;
  using Elements = Vector<In, kReduceGroup>;
  using Accumulators = Vector<Out, kReduceGroup>;

  static TARN_INLINE Accumulators begin(Elements x, int32_t zero_point, size_t n) {
    if constexpr (kOp == FoldOp::kSquares) {
      const auto centred = __riscv_vsub(convert<int16_t, In>(x, n), zero_point, n);
      return __riscv_vwmul(centred, centred, n);
    } else {
      return convert<Out, In>(x, n);
    }
  }

  static TARN_INLINE Accumulators take(Accumulators t, Elements x, int32_t zero_point, size_t n) {
    if constexpr (kSame<In, Out> || kOp == FoldOp::kSquares) {
      return merge(t, begin(x, zero_point, n), n);
    } else if constexpr (kSame<In, uint8_t> && kSame<Out, int16_t>) {
      return as_signed(__riscv_vwaddu_wv(as_unsigned(t), x, n));
    } else {
      return __riscv_vwadd_wv(t, convert<Select<sizeof(Out) == 2, In, int16_t>, In>(x, n), n);
    }
  }

  static TARN_INLINE Accumulators merge(Accumulators t, Accumulators x, size_t n) {
    if constexpr (kOp != FoldOp::kMax && kOp != FoldOp::kMin) {
      return __riscv_vadd(t, x, n);
    } else if constexpr (kSame<Out, uint8_t>) {
      return kOp == FoldOp::kMax ? __riscv_vmaxu(t, x, n) : __riscv_vminu(t, x, n);
    } else {
      return kOp == FoldOp::kMax ? __riscv_vmax(t, x, n) : __riscv_vmin(t, x, n);
    }
  }

  // The first lane of the result combines the first n of `t`.
  static TARN_INLINE auto across(Accumulators t, size_t n) {
    if constexpr (kOp != FoldOp::kMax && kOp != FoldOp::kMin) {
      return __riscv_vredsum(t, single(0), n);
    } else if constexpr (kSame<Out, uint8_t>) {
      return kOp == FoldOp::kMax ? __riscv_vredmaxu(t, head(t), n)
                                 : __riscv_vredminu(t, head(t), n);
    } else {
      return kOp == FoldOp::kMax ? __riscv_vredmax(t, head(t), n) : __riscv_vredmin(t, head(t), n);
    }
  }

  // Converts accumulators between their forms in memory and in registers. Only floats differ.
  static TARN_INLINE Accumulators recode(Accumulators t, size_t /*n*/) { return t; }

 private:
  static TARN_INLINE auto head(Accumulators t) {
    if constexpr (kSame<Out, uint8_t>) return __riscv_vlmul_trunc_u8m1(t);
    if constexpr (kSame<Out, int8_t>) return __riscv_vlmul_trunc_i8m1(t);
    if constexpr (kSame<Out, int16_t>) return __riscv_vlmul_trunc_i16m1(t);
    if constexpr (kSame<Out, int32_t>) return __riscv_vlmul_trunc_i32m1(t);
  }
  static TARN_INLINE auto single(Out x) {
    if constexpr (kSame<Out, int16_t>) return __riscv_vmv_s_x_i16m1(x, 1);
    if constexpr (kSame<Out, int32_t>) return __riscv_vmv_s_x_i32m1(x, 1);
  }
};

// With a negative float's magnitude inverted, floats order as integers do. NaNs lie beyond the
// infinities, so only those at the winning end need replacing.
template <FoldOp kOp>
struct ReduceOp<kOp, float, float> : ReduceOp<kOp, int32_t, int32_t> {
  using Keys = ReduceOp<kOp, int32_t, int32_t>;
  using Accumulators = vint32m8_t;
  static constexpr int32_t kIdentity = kOp == FoldOp::kMax ? ~kInfinityBits : kInfinityBits;

  static TARN_INLINE Accumulators recode(Accumulators t, size_t n) {
    return __riscv_vxor_mu(__riscv_vmslt(t, 0, n), t, t, INT32_MAX, n);
  }

  static TARN_INLINE Accumulators begin(Accumulators x, int32_t zero_point, size_t n) {
    return take(Vectors<int32_t, kReduceGroup>::splat(kIdentity, n), x, zero_point, n);
  }

  static TARN_INLINE Accumulators take(Accumulators t, Accumulators x, int32_t /*zero_point*/,
                                       size_t n) {
    x = recode(x, n);
    if constexpr (kOp == FoldOp::kMax) {
      return __riscv_vmax_mu(__riscv_vmsle(x, kInfinityBits, n), t, t, x, n);
    } else {
      return __riscv_vmin_mu(__riscv_vmsge(x, ~kInfinityBits, n), t, t, x, n);
    }
  }
};

}  // namespace tarn::rvv
