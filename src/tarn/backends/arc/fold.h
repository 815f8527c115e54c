// Reductions for which ARC's MAX, MIN and sign-extending loads beat lanes packed into a word.
#pragma once

#include "tarn/backends/arc/detect.h"
#include "tarn/backends/host_stub.h"
#include "tarn/backends/unit_reduce.h"
#include "tarn/backends/word/fold.h"

namespace tarn::arc {

// A Unit of unit_reduce.h, with a register for each lane.
template <FoldOp kOp, class In, class Out>
struct Unit {
  using Element = In;
  using Accumulator = Out;
  static constexpr int32_t kLanes = 4;
  struct State {
    int32_t each[kLanes];
  };

  TARN_INLINE State identity() const {
    const int32_t nothing = portable::ReduceOp<kOp, In, Out>::identity();
    return {{nothing, nothing, nothing, nothing}};
  }
  TARN_INLINE State first(const uint8_t* in) const {
    return {{One::first(in, 0), One::first(in, 1), One::first(in, 2), One::first(in, 3)}};
  }
  TARN_INLINE void take(State& state, const uint8_t* in) const {
    TARN_UNROLL for (int32_t i = 0; i < kLanes; ++i) {
      state.each[i] = One::next(state.each[i], in, i);
      if (kOp == FoldOp::kSum) word::keep_in_register(state.each[i]);
    }
  }
  TARN_INLINE void write(const State& state, uint8_t* out, bool merge) const {
    TARN_UNROLL for (int32_t i = 0; i < kLanes; ++i) One::write(state.each[i], out, i, merge);
  }

 private:
  using One = word::Scalar<kOp, In, Out>;
};

template <FoldOp kOp, class In, class Out>
void reduce(const Fold& f) {
  constexpr bool kUnrolled = kOp != FoldOp::kMin && !kSame<In, uint8_t>;  // The usual pools.
  const bool aligned = word::AddressBits(f).are_aligned(sizeof(In), sizeof(Out));
  const int32_t done = aligned ? reduce_whole_units<2, kUnrolled>(f, Unit<kOp, In, Out>{}, 0) : 0;
  if (done == f.lanes) return;
  Fold rest = f;
  rest.in += done * kBytes<In>;
  rest.out += done * kBytes<Out>;
  rest.lanes -= done;
  word::reduce<kOp, In, Out>(rest);
}

template <FoldOp kOp, class In, class Out = In>
using Reduces = Entry<FoldLoops, kOp, In, Out, TARN_LOOP(ARC, reduce<kOp, In, Out>),
                      TARN_LOOP(ARC, word::reduce_long_runs<kOp, In, Out>), nullptr, 1>;

template <Subset kSubset = Subset::kAll>
constexpr Offer<FoldLoops> select_fold(const FoldKind& kind) {
  using Op = FoldOp;
  // clang-format off
  return select_from<FoldLoops,
      Reduces<Op::kMax, int8_t>, Reduces<Op::kMax, uint8_t>, Reduces<Op::kMax, int16_t>,
      Reduces<Op::kMin, int8_t>, Reduces<Op::kMin, uint8_t>, Reduces<Op::kMin, int16_t>,
      Reduces<Op::kSum, int16_t, int32_t>
  >(key_of<kSubset>(kind.op, kind.element, kind.total));
  // clang-format on
}

}  // namespace tarn::arc
