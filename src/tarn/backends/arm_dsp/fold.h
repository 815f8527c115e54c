// Reductions on the DSP extension: four bytes or two halfwords to a register.
#pragma once

#include "tarn/backends/arm_dsp/detect.h"
#include "tarn/backends/host_stub.h"
#include "tarn/backends/selection.h"

#if TARN_HAS_ARM_DSP
#include "tarn/backends/arm_dsp/instructions.h"
#include "tarn/backends/portable/fold.h"
#include "tarn/backends/unit_reduce.h"
#endif

namespace tarn::arm_dsp {

#if TARN_HAS_ARM_DSP

// Accumulators of the elements' own type, packed into one register.
template <FoldOp kOp, class T>
struct PackedUnit {
  using Element = T;
  using Accumulator = T;
  using State = uint32_t;
  static constexpr int32_t kLanes = 4 / kBytes<T>;
  static constexpr int32_t kSideBySide = 4;

  explicit PackedUnit(const Fold& /*job*/) {}
  static TARN_INLINE State combine(State a, State b) {
    if constexpr (kOp == FoldOp::kSum) {
      return add_halves(a, b);
    } else {
      return extreme<T, kOp == FoldOp::kMax>(a, b);
    }
  }
  TARN_INLINE State identity() const {
    return in_all_lanes<T>(portable::ReduceOp<kOp, T, T>::identity());
  }
  TARN_INLINE State first(const uint8_t* in) const { return load<uint32_t>(in); }
  TARN_INLINE void take(State& state, const uint8_t* in) const {
    state = combine(state, first(in));
  }
  TARN_INLINE void write(State state, uint8_t* out, bool merge) const {
    store(out, 0, merge ? combine(state, first(out)) : state);
  }
};

// Sums of bytes in halves, the even and the odd lanes apart.
template <class T>
struct ByteSumUnit {
  using Element = T;
  using Accumulator = int16_t;
  struct State {
    uint32_t even;
    uint32_t odd;
  };
  static constexpr int32_t kLanes = 4;
  static constexpr int32_t kSideBySide = 2;

  explicit ByteSumUnit(const Fold& /*job*/) {}
  TARN_INLINE State identity() const { return {0, 0}; }
  TARN_INLINE State first(const uint8_t* in) const {
    State state = identity();
    take(state, in);
    return state;
  }
  TARN_INLINE void take(State& s, const uint8_t* in) const {
    const auto word = load<uint32_t>(in);
    s.even = kSame<T, int8_t> ? add_even_int8(s.even, word) : add_even_uint8(s.even, word);
    s.odd = kSame<T, int8_t> ? add_odd_int8(s.odd, word) : add_odd_uint8(s.odd, word);
  }
  TARN_INLINE void write(State s, uint8_t* out, bool merge) const {
    const uint32_t low = low_halves(s.even, s.odd);
    const uint32_t high = high_halves(s.even, s.odd);
    store(out, 0, merge ? add_halves(low, load<uint32_t>(out, 0)) : low);
    store(out, 1, merge ? add_halves(high, load<uint32_t>(out, 1)) : high);
  }
};

struct HalfSumUnit {
  using Element = int16_t;
  using Accumulator = int32_t;
  struct State {
    int32_t low;
    int32_t high;
  };
  static constexpr int32_t kLanes = 2;
  static constexpr int32_t kSideBySide = 2;

  explicit HalfSumUnit(const Fold& /*job*/) {}
  TARN_INLINE State identity() const { return {0, 0}; }
  TARN_INLINE State first(const uint8_t* in) const {
    const auto word = load<int32_t>(in);
    return {static_cast<int16_t>(word), word >> 16};
  }
  TARN_INLINE void take(State& s, const uint8_t* in) const {
    const auto word = load<int32_t>(in);
    s = {static_cast<int32_t>(add_low_half(s.low, word)), s.high + (word >> 16)};
  }
  TARN_INLINE void write(State s, uint8_t* out, bool merge) const {
    store<int32_t>(out, 0, merge ? s.low + load<int32_t>(out, 0) : s.low);
    store<int32_t>(out, 1, merge ? s.high + load<int32_t>(out, 1) : s.high);
  }
};

// One lane. Floats must be aligned, so that they go straight to the FPU.
template <FoldOp kOp, class In, class Out, bool kAligned = kSame<In, float>>
struct ScalarUnit {
  using F = portable::ReduceOp<kOp, In, Out>;
  using Element = In;
  using Accumulator = Out;
  using State = Out;
  static constexpr int32_t kLanes = 1;
  static constexpr int32_t kSideBySide = kSame<In, float> ? 8 : 4;
  static constexpr bool kScales = kSame<Out, float> && kOp == FoldOp::kSum;

  float factor;

  explicit ScalarUnit(const Fold& job) : factor(job.factor) {}
  static TARN_INLINE In read(const uint8_t* in) {
    if constexpr (kAligned) {
      using Aliasing __attribute__((may_alias)) = In;
      return *reinterpret_cast<const Aliasing*>(in);
    } else {
      return load<In>(in);
    }
  }
  TARN_INLINE State identity() const { return F::identity(); }
  TARN_INLINE State first(const uint8_t* in) const {
    const Out term = F::term(read(in), 0);
    return kOp <= FoldOp::kMin ? F::combine(identity(), term) : term;
  }
  TARN_INLINE void take(State& s, const uint8_t* in) const {
    s = F::combine(s, F::term(read(in), 0));
  }
  TARN_INLINE void write(State s, uint8_t* out, bool merge) const {
    if (merge) s = F::combine(load<Out>(out), s);
    if constexpr (kScales) s *= factor;
    store(out, 0, s);
  }
};

template <FoldOp kOp, class In, class Out>
using UnitFor = Select<(sizeof(In) == 4 || sizeof(Out) > 2 * sizeof(In)), ScalarUnit<kOp, In, Out>,
                       Select<kSame<In, Out>, PackedUnit<kOp, In>,
                              Select<(sizeof(In) == 1), ByteSumUnit<In>, HalfSumUnit>>>;

// The lanes from `first` on, one at a time and at any alignment.
template <FoldOp kOp, class In, class Out>
inline void reduce_singly(const Fold& f, int32_t first) {
  reduce_units<0, 0>(f, ScalarUnit<kOp, In, Out, false>(f), first, f.lanes - first);
}

template <FoldOp kOp, class In, class Out>
void reduce(const Fold& f) {
  using Unit = UnitFor<kOp, In, Out>;
  // Sums that go beyond twice their elements' width belong to large windows.
  constexpr bool kUnrolled =
      kOp != FoldOp::kMin && sizeof(Out) <= 2 * sizeof(In) && !kSame<In, int32_t>;
  if ((kSmallCode && Unit::kLanes == 1) || (kSame<In, float> && !is_aligned<In, Out>(f))) {
    return reduce_singly<kOp, In, Out>(f, 0);
  }
  reduce_in_units<Unit::kSideBySide, kUnrolled>(f, Unit(f), reduce_singly<kOp, In, Out>);
}

// These sum, and then divide as they store, rounding halves away from zero.
struct ByteAverageUnit : ByteSumUnit<int8_t> {
  using Accumulator = int8_t;
  // A little over 2^24 / taps, which tips a half away from zero.
  uint32_t multiplier;

  explicit ByteAverageUnit(const Fold& f)
      : ByteSumUnit(f), multiplier((1 << 24) / (f.tap_rows * f.tap_columns) + 1) {}
  TARN_INLINE void write(State s, uint8_t* out, bool /*merge*/) const {
    // The quotients have 8 fraction bits.
    const auto divide = [this](uint32_t sums) {
      return low_halves(add_scaled_low_half(128, multiplier, sums),
                        add_scaled_high_half(128, multiplier, sums));
    };
    store(out, 0, add_odd_uint8(divide(s.odd) & 0xFF00FF00, divide(s.even)));
  }
};

struct HalfAverageUnit : HalfSumUnit {
  using Accumulator = int16_t;
  int32_t multiplier;

  explicit HalfAverageUnit(const Fold& f)
      : HalfSumUnit(f),
        multiplier(SmallDivider<int16_t, 32>::multiplier(f.tap_rows * f.tap_columns)) {}
  TARN_INLINE void write(State s, uint8_t* out, bool /*merge*/) const {
    store(out, 0,
          low_halves(add_rounded_top_word(0, s.low, multiplier),
                     add_rounded_top_word(0, s.high, multiplier)));
  }
};

template <class T>
struct ScalarAverageUnit : ScalarUnit<FoldOp::kSum, T, int32_t> {
  using Accumulator = T;
  int32_t multiplier;

  explicit ScalarAverageUnit(const Fold& f)
      : ScalarUnit<FoldOp::kSum, T, int32_t>(f),
        multiplier(SmallDivider<T, 32>::multiplier(f.tap_rows * f.tap_columns)) {}
  TARN_INLINE void write(int32_t sum, uint8_t* out, bool /*merge*/) const {
    store(out, 0, static_cast<T>(add_rounded_top_word(0, sum, multiplier)));
  }
};

template <class T>
bool average(const Fold& f) {
  using Unit = Select<kSame<T, int8_t>, ByteAverageUnit, HalfAverageUnit>;
  constexpr int32_t kMaxTaps = 128;  // So that sums of bytes fit halves.
  const int32_t taps = f.tap_rows * f.tap_columns;
  if (kSmallCode || !SmallDivider<T, 32>::takes(taps) || taps > kMaxTaps) return false;
  reduce_in_units<Unit::kSideBySide, true>(f, Unit(f), [](const Fold& job, int32_t first) {
    reduce_units<0, 0>(job, ScalarAverageUnit<T>(job), first, job.lanes - first);
  });
  return true;
}

// Reduces the first `words` words of a contiguous run.
template <FoldOp kOp, class In, class Out>
TARN_INLINE Out reduce_words(const Fold& f, const uint8_t* in, int32_t words) {
  const auto for_each_word = [&](auto take) __attribute__((always_inline)) {
    const uint8_t* at = in;
    constexpr int32_t kAtOnce = sizeof(In) == 4 ? 8 : 4;
    for (int32_t left = words / kAtOnce; left != 0; --left, at += 4 * kAtOnce) {
      TARN_UNROLL for (int32_t i = 0; i < kAtOnce; ++i) take(at + 4 * i);
    }
    for (int32_t left = words % kAtOnce; left != 0; --left, at += 4) take(at);
  };
  if constexpr (sizeof(In) == 4) {
    const ScalarUnit<kOp, In, Out> unit(f);
    Out accumulator = unit.identity();
    for_each_word([&](const uint8_t* at) { unit.take(accumulator, at); });
    return accumulator;
  } else if constexpr (kOp != FoldOp::kSum) {
    using Unit = PackedUnit<kOp, In>;
    uint32_t accumulator = Unit(f).identity();
    for_each_word(
        [&](const uint8_t* at) { accumulator = Unit::combine(accumulator, load<uint32_t>(at)); });
    accumulator = Unit::combine(accumulator, accumulator >> 16);
    return static_cast<Out>(sizeof(In) == 1 ? Unit::combine(accumulator, accumulator >> 8)
                                            : accumulator);
  } else {
    // Bytes are summed as unsigned, which adds 128 to each int8.
    constexpr uint32_t kSigns = kSame<In, int8_t> ? 0x80808080 : 0;
    int32_t accumulator = kSame<In, int8_t> ? -512 * words : 0;
    for_each_word([&](const uint8_t* at) {
      accumulator = sizeof(In) == 1
                        ? add_byte_distances(accumulator, load<uint32_t>(at) ^ kSigns, 0)
                        : add_both_products(accumulator, load<uint32_t>(at), in_both_halves(1));
    });
    return static_cast<Out>(accumulator);
  }
}

template <FoldOp kOp, class In, class Out>
void reduce_runs(const Fold& f) {
  using F = portable::ReduceOp<kOp, In, Out>;
  const int32_t length = f.tap_columns;
  if (kSmallCode || length < 8 || (kSame<In, float> && !is_aligned<In, Out>(f)))
    return reduce<kOp, In, Out>(f);
  const int32_t words = length * kBytes<In> / 4;
  const bool merge = f.merge;
  portable::for_each_pixel(f, [&](const uint8_t* in, uint8_t* out) {
    Out accumulator = reduce_words<kOp, In, Out>(f, in, words);
    for (int32_t i = words * 4 / kBytes<In>; i < length; ++i) {
      accumulator = F::combine(accumulator, F::term(load<In>(in, i), 0));
    }
    store(out, 0, merge ? F::combine(load<Out>(out), accumulator) : accumulator);
  });
}

#endif  // TARN_HAS_ARM_DSP

// Only the reduction kernel reduces runs, and direct pools never call that.
template <Subset kSubset, FoldOp kOp, class In, class Out = In, decltype(auto)... kAverage>
using Reduces = Select<
    pools_directly(kSubset),
    Entry<FoldLoops, kOp, In, Out, TARN_LOOP(ARM_DSP, reduce<kOp, In, Out>), nullptr, nullptr,
          4 / kBytes<In>, kAverage...>,
    Entry<FoldLoops, kOp, In, Out, TARN_LOOP(ARM_DSP, reduce<kOp, In, Out>),
          TARN_LOOP(ARM_DSP, reduce_runs<kOp, In, Out>), nullptr, 4 / kBytes<In>, kAverage...>>;

template <Subset kSubset, class In, class Sum>
using Averages = Reduces<kSubset, FoldOp::kSum, In, Sum, TARN_LOOP(ARM_DSP, average<In>)>;

template <Subset S = Subset::kAll>
constexpr Offer<FoldLoops> select_fold(const FoldKind& kind) {
  constexpr FoldOp kMax = FoldOp::kMax;
  constexpr FoldOp kMin = FoldOp::kMin;
  constexpr FoldOp kSum = FoldOp::kSum;
  // clang-format off
  return select_from<FoldLoops,
      Reduces<S, kMax, int8_t>, Averages<S, int8_t, int16_t>, Reduces<S, kSum, int16_t>,
      Averages<S, int16_t, int32_t>, Reduces<S, kSum, int8_t, int32_t>, Reduces<S, kSum, int32_t>,
      Reduces<S, kMax, int16_t>, Reduces<S, kMax, float>, Reduces<S, kSum, float>,
      Reduces<S, FoldOp::kSquares, float>,
      Reduces<S, kMin, int8_t>, Reduces<S, kMin, int16_t>, Reduces<S, kMin, float>,
      Reduces<S, kMax, uint8_t>, Reduces<S, kMin, uint8_t>,
      Reduces<S, kSum, uint8_t, int16_t>, Reduces<S, kSum, uint8_t, int32_t>
  >(key_of<S>(kind.op, kind.element, kind.total));
  // clang-format on
}

}  // namespace tarn::arm_dsp
