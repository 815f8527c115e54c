// What the DSP extension of the Cortex-M4, M7 and M33 offers.
#include "tarn/backends/devices.h"
#include "tarn/backends/portable/loops.h"

#if TARN_HAS_ARM_DSP
#include "tarn/backends/arm_dsp/fold.h"
#include "tarn/backends/arm_dsp/map.h"
#include "tarn/backends/arm_dsp/weighted.h"
#define TARN_LOOP(...) __VA_ARGS__
#else
#define TARN_LOOP(...) Elsewhere()
#endif

namespace tarn::arm_dsp {
namespace {

template <FoldOp kOp, class In, class Out = In>
struct Folds {
  static constexpr uint32_t kKey = key_of(kOp, kLaneOf<In>, kLaneOf<Out>);
  static constexpr FoldLoops kLoops{TARN_LOOP(fold<kOp, In, Out>),
                                    TARN_LOOP(fold_runs<kOp, In, Out>), nullptr,
                                    sizeof(In) == 4 ? 1 : 4 / kBytes<In>};
};

template <class From, class To>
struct Divides {
  static constexpr uint32_t kKey = key_of(MapOp::kDivide, kLaneOf<From>, kLaneOf<To>);
  static constexpr MapLoop kLoops{TARN_LOOP(divide<From, To>)};
};

template <class From>
struct Requantizes {
  static constexpr uint32_t kKey = key_of(MapOp::kRequantize, kLaneOf<From>, Lane::kI8);
  static constexpr MapLoop kLoops{TARN_LOOP(requantize_to_int8<From>)};
};

template <BinaryOp kOp>
struct Combines {
  static constexpr uint32_t kKey = key_of(kOp, Lane::kI8, Lane::kI8);
  static constexpr BinaryLoop kLoops{TARN_LOOP(combine<kOp>)};
};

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
  >(key_of(kind.op, kind.element, kind.total));
  // clang-format on
}

Offer<MapLoop> offer_map(const MapKind& kind) {
  return offer_from<MapLoop, Divides<int16_t, int8_t>, Divides<int32_t, int8_t>,
                    Divides<int16_t, uint8_t>, Divides<int32_t, int16_t>, Requantizes<int8_t>,
                    Requantizes<int16_t>, Requantizes<int32_t>>(
      key_of(kind.op, kind.from, kind.to));
}

Offer<BinaryLoop> offer_binary(const BinaryKind& kind) {
  return offer_from<BinaryLoop, Combines<BinaryOp::kAdd>, Combines<BinaryOp::kMultiply>>(
      key_of(kind.op, kind.element, kind.element));
}

constexpr const char* kOnlyIntegers = "the DSP extension has no float instructions";

Offer<MatmulLoops> offer_matmul(const MatmulKind& kind) {
  static constexpr MatmulLoops kWidened{
      TARN_LOOP(multiply_widened), TARN_LOOP(gather_widened), Lane::kI16, 4, 2, 0, 0, 0, nullptr};
  static constexpr MatmulLoops kUnwidened{
      TARN_LOOP(multiply_unwidened), portable::gather<int8_t>, Lane::kI8, 1, 1, 0, 0, 0, nullptr};
  if (kind.element != Lane::kI8) return {nullptr, kOnlyIntegers};
  return {kind.pixels > 1 ? &kWidened : &kUnwidened};
}

Offer<DepthwiseLoop> offer_depthwise(const DepthwiseKind& kind) {
  static constexpr DepthwiseLoop kLoop{TARN_LOOP(convolve)};
  if (kind.element != Lane::kI8) return {nullptr, kOnlyIntegers};
  return {has_operator(Builtin::kDepthwiseConv2d) ? &kLoop : nullptr};
}

}  // namespace

constexpr Backend kBackend{
    "arm-dsp",
    &portable::kBackend,
    /*alignment=*/8,
    /*ample_scratch_bytes=*/1536,
    /*tight_scratch_bytes=*/512,
    offer_fold,
    offer_map,
    /*search=*/nullptr,
    offer_binary,
    offer_matmul,
    offer_depthwise,
};

}  // namespace tarn::arm_dsp
