// Portable reductions and scans. kWidth lanes go side by side, each in a register.
#pragma once

#include "tarn/backends/portable/scaled.h"
#include "tarn/backends/selection.h"

namespace tarn::portable {

// How one operation combines elements of one type into accumulators of another.
template <FoldOp kOp, class In, class Out>
struct ReduceOp {
  using Element = In;
  using Accumulator = Out;
  static constexpr auto kKey = key_of(kOp, kLaneOf<In>, kLaneOf<Out>);

  static constexpr Accumulator identity() {
    if constexpr (kOp == FoldOp::kMax) return lowest<Accumulator>();
    if constexpr (kOp == FoldOp::kMin) return highest<Accumulator>();
    return kOp == FoldOp::kProduct ? 1 : 0;
  }

  static TARN_INLINE Accumulator combine(Accumulator accumulator, Accumulator x) {
    if constexpr (kOp == FoldOp::kMax) return x > accumulator ? x : accumulator;
    if constexpr (kOp == FoldOp::kMin) return x < accumulator ? x : accumulator;
    if constexpr (kIsFloat<Accumulator>) {
      return kOp == FoldOp::kProduct ? accumulator * x : accumulator + x;
    } else {
      const auto a = static_cast<uint64_t>(accumulator);
      const auto b = static_cast<uint64_t>(x);
      return static_cast<Accumulator>(kOp == FoldOp::kProduct ? a * b : a + b);
    }
  }

  static TARN_INLINE Accumulator term(Element x, int32_t zero_point) {
    if constexpr (kOp != FoldOp::kSquares) return x;
    if constexpr (kIsFloat<Accumulator>) {
      return x * x;
    } else {
      return static_cast<Accumulator>(Accumulator{x} - zero_point) * (Accumulator{x} - zero_point);
    }
  }
};

template <>
struct ReduceOp<FoldOp::kSum, int64_t, Int128> {
  using Element = int64_t;
  using Accumulator = Int128;
  static constexpr auto kKey = key_of(FoldOp::kSum, Lane::kI64, Lane::kI128);

  static constexpr Accumulator identity() { return {0, 0}; }
  static Accumulator combine(Accumulator accumulator, Accumulator x) {
    const uint64_t low = accumulator.low + x.low;
    return {low, accumulator.high + x.high + (low < x.low ? 1 : 0)};
  }
  static Accumulator term(int64_t x, int32_t /*zero_point*/) {
    return {static_cast<uint64_t>(x), x < 0 ? -1 : 0};
  }
};

template <class In>
struct ReduceOp<FoldOp::kProduct, In, Scaled> {
  using Element = In;
  using Accumulator = Scaled;
  static constexpr auto kKey = key_of(FoldOp::kProduct, kLaneOf<In>, Lane::kScaled);

  static constexpr Accumulator identity() { return {1, 0}; }
  static Accumulator combine(Accumulator accumulator, Accumulator x) { return accumulator * x; }
  static Accumulator term(In x, int32_t zero_point) {
    return {static_cast<double>(x - zero_point), 0};
  }
};

// The accumulators of kCount neighbouring lanes.
template <class F, int32_t kCount>
class Accumulators {
 public:
  using Accumulator = typename F::Accumulator;

  TARN_INLINE Accumulators() {
    Accumulator identity = F::identity();
#if defined(__XTENSA__) && !defined(__clang__)
    // GCC for the ESP32 crashes at -O2 if it can see which float this is.
    if constexpr (kSame<Accumulator, float>) {
      auto bits = bit_cast<int32_t>(identity);
      asm("" : "+r"(bits));
      identity = bit_cast<float>(bits);
    }
#endif
    TARN_UNROLL for (int32_t i = 0; i < kCount; ++i) accumulators_[i] = identity;
  }

  TARN_INLINE void take(const uint8_t* in, int32_t zero_point) {
    TARN_UNROLL for (int32_t i = 0; i < kCount; ++i) {
      accumulators_[i] =
          F::combine(accumulators_[i], F::term(load<typename F::Element>(in, i), zero_point));
    }
  }

  TARN_INLINE void resume(const uint8_t* out) {
    TARN_UNROLL for (int32_t i = 0; i < kCount; ++i) accumulators_[i] = load<Accumulator>(out, i);
  }

  TARN_INLINE void write(uint8_t* out, bool merge, float factor = 1) const {
    const uint8_t* old = out;
#if defined(__ARM_FEATURE_MVE) && defined(__clang__)
    // If Clang 22 sees that a float may be stored back as it was, it makes a predicated store,
    // and crashes at -O3 because that may be unaligned.
    if constexpr (kSame<Accumulator, float> && F::kKey.op() <= FoldOp::kMin) asm("" : "+r"(old));
#endif
    TARN_UNROLL for (int32_t i = 0; i < kCount; ++i) {
      Accumulator accumulator =
          merge ? F::combine(load<Accumulator>(old, i), accumulators_[i]) : accumulators_[i];
      if constexpr (kSame<Accumulator, float>) {
        if (bit_cast<int32_t>(factor) != bit_cast<int32_t>(1.0F)) accumulator *= factor;
      }
      store<Accumulator>(out, i, accumulator);
    }
  }

 private:
  Accumulator accumulators_[kCount];
};

template <int32_t kCount>
struct Count {
  static constexpr int32_t kValue = kCount;
};

// Calls visit(Count<n>, in, out) over the lanes of `rows` rows of a block, kWidth or 1 at a time.
template <int32_t kWidth, class Visit>
TARN_INLINE void for_each_group(const Block& b, int32_t rows, int32_t in_bytes, int32_t out_bytes,
                                Visit visit) {
  for (int32_t row = 0; row < rows; ++row) {
    for (int32_t pixel = 0; pixel < b.pixels; ++pixel) {
      const uint8_t* in = b.in + row * b.in_row_step + pixel * b.in_pixel_step;
      uint8_t* out = b.out + row * b.out_row_step + pixel * b.out_pixel_step;
      int32_t lane = 0;
      if constexpr (kWidth > 1) {
        for (; lane + kWidth <= b.lanes; lane += kWidth) {
          visit(Count<kWidth>{}, in + lane * in_bytes, out + lane * out_bytes);
        }
      }
      for (; lane < b.lanes; ++lane)
        visit(Count<1>{}, in + lane * in_bytes, out + lane * out_bytes);
    }
  }
}

template <class F, int32_t kWidth>
void reduce(const Fold& job) {
  const Fold f = job;  // A local copy, which stores through byte pointers can't alias.
  // A quantised product rounds at every factor, so it carries on from the stored accumulator: the
  // result then doesn't depend on how a schedule cuts the input. Other operations merge last, which
  // keeps long float sums accurate, because partial sums of similar size are added.
  const bool resume = f.merge && kSame<typename F::Accumulator, Scaled>;
  for_each_group<kWidth>(f, f.rows, kBytes<typename F::Element>, kBytes<typename F::Accumulator>,
                         [&](auto count, const uint8_t* in, uint8_t* out) {
                           Accumulators<F, decltype(count)::kValue> accumulators;
                           if (resume) accumulators.resume(out);
                           for (int32_t y = 0; y < f.tap_rows; ++y) {
                             for (int32_t x = 0; x < f.tap_columns; ++x) {
                               accumulators.take(in + y * f.tap_row_step + x * f.tap_column_step,
                                                 f.zero_point);
                             }
                           }
                           accumulators.write(out, f.merge && !resume, f.factor);
                         });
}

template <class F, int32_t kWidth>
void scan(const Scan& job) {
  const Scan s = job;
  for_each_group<kWidth>(s, 1, kBytes<typename F::Element>, kBytes<typename F::Accumulator>,
                         [&](auto count, const uint8_t* in, uint8_t* out) {
                           Accumulators<F, decltype(count)::kValue> accumulators;
                           int32_t taken = 0;
                           for (int32_t row = 0; row < s.rows; ++row) {
                             const int32_t wanted = min(s.first + row * s.each, s.available);
                             for (; taken < wanted; ++taken) {
                               accumulators.take(in + taken * s.in_row_step, s.zero_point);
                             }
                             accumulators.write(out + row * s.out_row_step, s.merge);
                           }
                         });
}

// Pools use this reduction, so it also gets a scan.
template <int32_t kWidth, FoldOp kOp, class In, class Out = In>
struct PoolEntry : ReduceOp<kOp, In, Out> {
  using F = ReduceOp<kOp, In, Out>;
  static constexpr FoldLoops kLoops{reduce<F, kWidth>, nullptr, scan<F, kWidth>, 1};
};

template <int32_t kWidth, FoldOp kOp, class In, class Out = In>
struct PlainEntry : ReduceOp<kOp, In, Out> {
  static constexpr FoldLoops kLoops{reduce<ReduceOp<kOp, In, Out>, kWidth>, nullptr, nullptr, 1};
};

constexpr int32_t kLanesSideBySide = kSmallCode ? 1 : 4;

template <Subset kSubset = Subset::kAll, int32_t W = kLanesSideBySide, class Before = NothingBefore>
constexpr Offer<FoldLoops> select_fold(const FoldKind& kind) {
  constexpr FoldOp kMax = FoldOp::kMax;
  constexpr FoldOp kMin = FoldOp::kMin;
  constexpr FoldOp kSum = FoldOp::kSum;
  constexpr FoldOp kSquares = FoldOp::kSquares;
  constexpr FoldOp kProduct = FoldOp::kProduct;
  // clang-format off
  return select_from<FoldLoops,
      PoolEntry<W, kMax, int8_t>, PoolEntry<W, kMax, uint8_t>, PoolEntry<W, kMax, int16_t>,
      PoolEntry<W, kMax, float>, PlainEntry<W, kMax, int32_t>, PlainEntry<1, kMax, int64_t>,
      PlainEntry<W, kMin, int8_t>, PlainEntry<W, kMin, uint8_t>, PlainEntry<W, kMin, int16_t>,
      PlainEntry<W, kMin, float>, PlainEntry<W, kMin, int32_t>, PlainEntry<1, kMin, int64_t>,
      PoolEntry<W, kSum, int8_t, int16_t>, PoolEntry<W, kSum, int8_t, int32_t>,
      PoolEntry<W, kSum, uint8_t, int16_t>, PoolEntry<W, kSum, uint8_t, int32_t>,
      PoolEntry<W, kSum, int16_t, int32_t>, PoolEntry<W, kSum, float>,
      PlainEntry<W, kSum, int16_t>, PlainEntry<W, kSum, int32_t>, PlainEntry<1, kSum, int64_t>,
      PlainEntry<1, kSum, int8_t, int64_t>, PlainEntry<1, kSum, uint8_t, int64_t>,
      PlainEntry<1, kSum, int16_t, int64_t>, PlainEntry<1, kSum, int32_t, int64_t>,
      PlainEntry<1, kSum, int64_t, Int128>,
      PoolEntry<W, kSquares, float>, PoolEntry<W, kSquares, int8_t, int32_t>,
      PoolEntry<W, kSquares, uint8_t, int32_t>, PoolEntry<1, kSquares, int16_t, int64_t>,
      PlainEntry<1, kSquares, int8_t, int64_t>, PlainEntry<1, kSquares, uint8_t, int64_t>,
      PlainEntry<1, kSum, float, double>, PlainEntry<1, kSquares, float, double>,
      PlainEntry<1, kSum, double>,
      PlainEntry<W, kProduct, float>, PlainEntry<W, kProduct, int32_t>,
      PlainEntry<1, kProduct, int64_t>, PlainEntry<1, kProduct, int8_t, Scaled>,
      PlainEntry<1, kProduct, uint8_t, Scaled>, PlainEntry<1, kProduct, int16_t, Scaled>
  >(key_of<kSubset, Before>(kind.op, kind.element, kind.total));
  // clang-format on
}

}  // namespace tarn::portable
