// What the DSP extension of the Cortex-M4, M7 and M33 offers.
#include "tarn/backends/arm_dsp/offers.h"
#include "tarn/backends/portable/loops.h"

#if TARN_HAS_ARM_DSP
#include "tarn/backends/arm_dsp/fold.h"
#include "tarn/backends/arm_dsp/map.h"
#endif

namespace tarn::arm_dsp {
namespace {

template <FoldOp kOp, class In, class Out = In>
using Folds = Entry<FoldLoops, kOp, In, Out, TARN_LOOP(ARM_DSP, fold<kOp, In, Out>),
                    TARN_LOOP(ARM_DSP, fold_runs<kOp, In, Out>), nullptr, 4 / kBytes<In>>;

template <class From, class To>
using Divides = Entry<MapLoop, MapOp::kDivide, From, To, TARN_LOOP(ARM_DSP, divide<From, To>)>;

template <class From, class To = int8_t>
using Requantizes =
    Entry<MapLoop, MapOp::kRequantize, From, To, TARN_LOOP(ARM_DSP, requantize<From, To>)>;

template <Subset kSubset>
Offer<FoldLoops> offer_fold(const FoldKind& kind) {
  constexpr FoldOp kMax = FoldOp::kMax;
  constexpr FoldOp kMin = FoldOp::kMin;
  constexpr FoldOp kSum = FoldOp::kSum;
  // clang-format off
  return offer_from<FoldLoops,
      Folds<kMax, int8_t>, Folds<kSum, int8_t, int16_t>, Folds<kSum, int16_t>,
      Folds<kSum, int16_t, int32_t>, Folds<kSum, int8_t, int32_t>, Folds<kSum, int32_t>,
      Folds<kMax, int16_t>, Folds<kMax, float>, Folds<kSum, float>, Folds<FoldOp::kSquares, float>,
      Folds<kMin, int8_t>, Folds<kMin, int16_t>, Folds<kMin, float>, Folds<kMax, uint8_t>,
      Folds<kMin, uint8_t>, Folds<kSum, uint8_t, int16_t>, Folds<kSum, uint8_t, int32_t>
  >(key_of<kSubset>(kind.op, kind.element, kind.total));
  // clang-format on
}

template <Subset kSubset>
Offer<MapLoop> offer_map(const MapKind& kind) {
  return offer_from<MapLoop, Divides<int16_t, int8_t>, Divides<int32_t, int8_t>,
                    Divides<int16_t, uint8_t>, Divides<int32_t, int16_t>, Requantizes<int8_t>,
                    Requantizes<int16_t>, Requantizes<int32_t>, Requantizes<int32_t, int16_t>>(
      key_of<kSubset>(kind.op, kind.from, kind.to));
}

}  // namespace

constexpr Backend kBackend{
    "arm-dsp",
    &portable::kBackend,
    /*alignment=*/8,
    /*ample_scratch_bytes=*/1536,
    /*tight_scratch_bytes=*/512,
    offer_fold<Subset::kAll>,
    offer_map<Subset::kAll>,
    /*search=*/nullptr,
    offer_binary,
    offer_matmul,
    offer_depthwise,
    offer_unary,
};

TARN_DEFINE_SUBSETS(arm_dsp, &portable::Only<kSubset>::kBackend)

}  // namespace tarn::arm_dsp
