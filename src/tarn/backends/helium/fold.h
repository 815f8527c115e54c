// Reductions on Helium.
#pragma once

#include "tarn/backends/helium/detect.h"
#include "tarn/backends/host_stub.h"
#include "tarn/backends/selection.h"

#if TARN_HAS_HELIUM
#include "tarn/backends/helium/vectors.h"
#include "tarn/backends/portable/fold.h"
#include "tarn/backends/unit_reduce.h"
#endif

namespace tarn::helium {

#if TARN_HAS_HELIUM

// The float forms ignore NaN.
template <FoldOp kOp, class T>
TARN_INLINE VectorOf<T> combine_vectors(VectorOf<T> a, VectorOf<T> b) {
  constexpr bool kMax = kOp == FoldOp::kMax;
  if constexpr (kOp >= FoldOp::kSum) {
    return Vector<T>::add(a, b);
  } else if constexpr (kSame<T, int8_t>) {
    return kMax ? vmaxq_s8(a, b) : vminq_s8(a, b);
  } else if constexpr (kSame<T, uint8_t>) {
    return kMax ? vmaxq_u8(a, b) : vminq_u8(a, b);
  } else if constexpr (kSame<T, int16_t>) {
    return kMax ? vmaxq_s16(a, b) : vminq_s16(a, b);
  } else {
    return kMax ? vmaxnmq_f32(a, b) : vminnmq_f32(a, b);
  }
}

template <FoldOp kOp, class In, class Out, class Lanes>
struct Unit {
  using Element = In;
  using Accumulator = Out;
  using State = VectorOf<Out>;
  static constexpr int32_t kLanes = Vector<Out>::kLanes;

  Lanes lanes;
  float factor;

  TARN_INLINE State term(const uint8_t* in) const {
    const State x = load_as<In, Out>(in, lanes);
    if constexpr (kOp == FoldOp::kSquares) return vmulq_f32(x, x);
    return x;
  }
  TARN_INLINE State identity() const {
    return Vector<Out>::all(portable::ReduceOp<kOp, In, Out>::identity());
  }
  TARN_INLINE State first(const uint8_t* in) const {
    // A window of NaNs gives the identity.
    return kSame<Out, float> && kOp <= FoldOp::kMin
               ? combine_vectors<kOp, Out>(identity(), term(in))
               : term(in);
  }
  TARN_INLINE void take(State& state, const uint8_t* in) const {
    state = combine_vectors<kOp, Out>(state, term(in));
  }
  TARN_INLINE void write(State state, uint8_t* out, bool merge) const {
    if (merge) state = combine_vectors<kOp, Out>(state, Vector<Out>::load(out, lanes));
    if constexpr (kSame<Out, float> && kOp == FoldOp::kSum) state = vmulq_n_f32(state, factor);
    Vector<Out>::store(out, state, lanes);
  }
};

template <class In, class Out>
TARN_INLINE bool can_load(const Block& block) {
  return sizeof(In) != 2 || sizeof(Out) == 2 || is_aligned<In, int8_t>(block);
}

// Sums, then divides as it stores, by a SmallDivider's multiplier.
template <class In, class Sum, class Lanes>
struct AveragingUnit : Unit<FoldOp::kSum, In, Sum, Lanes> {
  using Accumulator = In;
  Sum multiplier;

  TARN_INLINE void write(VectorOf<Sum> sum, uint8_t* out, bool /*merge*/) const {
    if constexpr (sizeof(Sum) == 4) {
      store_as<In>(out, vqrdmulhq_n_s32(sum, multiplier), this->lanes);
    } else {
      store_low_bytes(out, vqrdmulhq_n_s16(sum, multiplier), this->lanes);
    }
  }
};

// Eight bytes in the lanes of int16, which need no predicate.
template <FoldOp kOp, class T>
struct HalfUnit : Unit<kOp, T, int16_t, All> {
  using Accumulator = T;
  TARN_INLINE int16x8_t identity() const {
    return Vector<int16_t>::all(portable::ReduceOp<kOp, T, T>::identity());
  }
  TARN_INLINE void write(int16x8_t accumulator, uint8_t* out, bool /*merge*/) const {
    store_low_bytes(out, accumulator, All{});
  }
};

// `make` takes All, or a predicate for the tail, and returns a Unit.
template <bool kUnrolled, class Make>
TARN_INLINE void reduce_all_lanes(const Fold& f, Make make) {
  using Whole = decltype(make(All{}));
  reduce_in_units<4, kUnrolled>(f, make(All{}), [&](const Fold& job, int32_t first) {
    const auto rest = make(vctp8q((job.lanes - first) * (16 / Whole::kLanes)));
    if constexpr (kUnrolled && kUnrollsTaps) {
      if (!job.merge && job.tap_rows * job.tap_columns == 4) {
        return reduce_units<2, 2>(job, rest, first, 1);
      }
    }
    reduce_units<0, 0>(job, rest, first, 1);
  });
}

template <FoldOp kOp, class In, class Out>
void reduce(const Fold& f) {
  constexpr bool kUnrolled =
      kOp != FoldOp::kMin && sizeof(Out) <= 2 * sizeof(In) && !kSame<In, int32_t>;
  if (!can_load<In, Out>(f)) return portable::reduce<portable::ReduceOp<kOp, In, Out>, 1>(f);
  if constexpr (kOp == FoldOp::kMax && kSame<In, int8_t>) {
    if (f.lanes == 8 && reduce_unrolled(f, HalfUnit<kOp, In>{}, 0, 1)) return;
  }
  reduce_all_lanes<kUnrolled>(f, [&](auto lanes) {
    return Unit<kOp, In, Out, decltype(lanes)>{lanes, f.factor};
  });
}

template <class In, class Sum>
bool average(const Fold& f) {
  using Small = SmallDivider<In, 8 * kBytes<Sum> - 1>;
  const int32_t taps = f.tap_rows * f.tap_columns;
  if (kSmallCode || !Small::takes(taps) || !is_aligned<In, In>(f)) return false;
  const Sum multiplier = Small::multiplier(taps);
  reduce_all_lanes<true>(f, [&](auto lanes) {
    return AveragingUnit<In, Sum, decltype(lanes)>{{lanes, 1}, multiplier};
  });
  return true;
}

// Reduces `vectors` whole vectors, and then the lanes `last` of one more.
template <FoldOp kOp, class In, class Out>
TARN_INLINE Out reduce_run(const uint8_t* in, uint32_t vectors, Some last) {
  using V = Vector<In>;
  if constexpr (kOp == FoldOp::kSum && !kSame<In, float>) {
    int32_t accumulator = 0;
    const auto take = [&](auto x) {
      if constexpr (kSame<In, int8_t>) accumulator = vaddvaq_s8(accumulator, x);
      if constexpr (kSame<In, uint8_t>)
        accumulator = static_cast<int32_t>(vaddvaq_u8(accumulator, x));
      if constexpr (kSame<In, int16_t>) accumulator = vaddvaq_s16(accumulator, x);
      if constexpr (kSame<In, int32_t>) accumulator = vaddvaq_s32(accumulator, x);
    };
    take(V::load(in + 16 * vectors, last));
    TARN_ROLLED for (; vectors != 0; --vectors, in += 16) take(V::load(in, All{}));
    return static_cast<Out>(accumulator);
  } else {
    constexpr Out kIdentity = portable::ReduceOp<kOp, In, Out>::identity();
    constexpr bool kMax = kOp == FoldOp::kMax;
    const Unit<kOp, In, Out, All> unit{{}, 1};
    auto accumulators = Unit<kOp, In, Out, Some>{last, 1}.first(in + 16 * vectors);
    if constexpr (kOp <= FoldOp::kMin)
      accumulators = V::select(accumulators, unit.identity(), last);
    TARN_ROLLED for (; vectors != 0; --vectors, in += 16) unit.take(accumulators, in);
    if constexpr (kOp >= FoldOp::kSum) {
      return (accumulators[0] + accumulators[1]) + (accumulators[2] + accumulators[3]);
    } else if constexpr (kSame<In, int8_t>) {
      return kMax ? vmaxvq_s8(kIdentity, accumulators) : vminvq_s8(kIdentity, accumulators);
    } else if constexpr (kSame<In, uint8_t>) {
      return kMax ? vmaxvq_u8(kIdentity, accumulators) : vminvq_u8(kIdentity, accumulators);
    } else if constexpr (kSame<In, int16_t>) {
      return kMax ? vmaxvq_s16(kIdentity, accumulators) : vminvq_s16(kIdentity, accumulators);
    } else {
      return kMax ? vmaxnmvq_f32(kIdentity, accumulators) : vminnmvq_f32(kIdentity, accumulators);
    }
  }
}

template <FoldOp kOp, class In, class Out>
void reduce_runs(const Fold& f) {
  if (kSmallCode || f.tap_columns == 0) return reduce<kOp, In, Out>(f);
  constexpr uint32_t kLanes = Vector<In>::kLanes;
  const uint32_t vectors = (f.tap_columns - 1) / kLanes;
  const Some last = Vector<In>::first(f.tap_columns - vectors * kLanes);
  const bool merge = f.merge;
  const Level runs{f.pixels, f.in_pixel_step, f.out_pixel_step};
  for (int32_t row = 0; row < f.rows; ++row) {
    const uint8_t* in = f.in + row * f.in_row_step;
    uint8_t* out = f.out + row * f.out_row_step;
    for (int32_t left = runs.count; left != 0;
         --left, in += runs.in_stride, out += runs.out_stride) {
      Out accumulator = reduce_run<kOp, In, Out>(in, vectors, last);
      if (merge)
        accumulator = portable::ReduceOp<kOp, In, Out>::combine(load<Out>(out), accumulator);
      store(out, 0, accumulator);
    }
  }
}

#endif  // TARN_HAS_HELIUM

template <FoldOp kOp, class In, class Out = In, decltype(auto)... kAverage>
using Reduces =
    Entry<FoldLoops, kOp, In, Out, TARN_LOOP(HELIUM, reduce<kOp, In, Out>),
          TARN_LOOP(HELIUM, reduce_runs<kOp, In, Out>), nullptr, 16 / kBytes<Out>, kAverage...>;

template <class In, class Sum>
using Averages = Reduces<FoldOp::kSum, In, Sum, TARN_LOOP(HELIUM, average<In, Sum>)>;

template <Subset kSubset = Subset::kAll>
constexpr Offer<FoldLoops> select_fold(const FoldKind& kind) {
  constexpr FoldOp kMax = FoldOp::kMax;
  constexpr FoldOp kMin = FoldOp::kMin;
  constexpr FoldOp kSum = FoldOp::kSum;
  // clang-format off
  return select_from<FoldLoops,
      Reduces<kMax, int8_t>, Averages<int8_t, int16_t>, Reduces<kSum, int16_t>,
      Averages<int16_t, int32_t>, Reduces<kSum, int8_t, int32_t>, Reduces<kSum, int32_t>,
      Reduces<kMax, int16_t>, Reduces<kMax, float>, Reduces<kSum, float>,
      Reduces<FoldOp::kSquares, float>,
      Reduces<kMin, int8_t>, Reduces<kMin, int16_t>, Reduces<kMin, float>, Reduces<kMax, uint8_t>,
      Reduces<kMin, uint8_t>, Reduces<kSum, uint8_t, int16_t>, Reduces<kSum, uint8_t, int32_t>
  >(key_of<kSubset>(kind.op, kind.element, kind.total));
  // clang-format on
}

}  // namespace tarn::helium
