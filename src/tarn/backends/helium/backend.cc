// What Helium, the vector extension of the Cortex-M55 and M85, offers.
#include "tarn/backends/devices.h"
#include "tarn/backends/portable/loops.h"

#if TARN_HAS_HELIUM
#include "tarn/backends/helium/fold.h"
#include "tarn/backends/helium/map.h"
#include "tarn/backends/helium/weighted.h"
#define TARN_LOOP(...) __VA_ARGS__
#else
#define TARN_LOOP(...) Elsewhere()
#endif

namespace tarn::helium {
namespace {

template <FoldOp kOp, class In, class Out = In>
struct Folds {
  static constexpr uint32_t kKey = key_of(kOp, kLaneOf<In>, kLaneOf<Out>);
  static constexpr FoldLoops kLoops{TARN_LOOP(fold<kOp, In, Out>),
                                    TARN_LOOP(fold_runs<kOp, In, Out>), nullptr, 16 / kBytes<Out>};
};

template <class In, class Sum>
struct Averages : Folds<FoldOp::kSum, In, Sum> {
  static constexpr FoldLoops kPlain = Folds<FoldOp::kSum, In, Sum>::kLoops;
  static constexpr FoldLoops kLoops{kPlain.fold, kPlain.fold_runs, nullptr, kPlain.width,
                                    TARN_LOOP(average<In, Sum>)};
};

template <class From, class To>
struct Divides {
  static constexpr uint32_t kKey = key_of(MapOp::kDivide, kLaneOf<From>, kLaneOf<To>);
  static constexpr MapLoop kLoops{TARN_LOOP(divide<From, To>)};
};

template <class From, class To>
struct Requantizes {
  static constexpr uint32_t kKey = key_of(MapOp::kRequantize, kLaneOf<From>, kLaneOf<To>);
  static constexpr MapLoop kLoops{TARN_LOOP(requantize<From, To>)};
};

template <MapOp kOp>
struct Scales {
  static constexpr uint32_t kKey = key_of(kOp, Lane::kF32, Lane::kF32);
  static constexpr MapLoop kLoops{TARN_LOOP(scale_floats<kOp>)};
};

template <BinaryOp kOp>
struct CombinesInt8 {
  static constexpr uint32_t kKey = key_of(kOp, Lane::kI8, Lane::kI8);
  static constexpr BinaryLoop kLoops{TARN_LOOP(combine_int8<kOp>)};
};

template <BinaryOp kOp>
struct CombinesFloats {
  static constexpr uint32_t kKey = key_of(kOp, Lane::kF32, Lane::kF32);
  static constexpr BinaryLoop kLoops{TARN_LOOP(combine_floats<kOp>)};
};

Offer<FoldLoops> offer_fold(const FoldKind& kind) {
  constexpr FoldOp kMax = FoldOp::kMax;
  constexpr FoldOp kMin = FoldOp::kMin;
  constexpr FoldOp kSum = FoldOp::kSum;
  // clang-format off
  return offer_from<FoldLoops,
      Folds<kMax, int8_t>, Averages<int8_t, int16_t>, Folds<kSum, int16_t>,
      Averages<int16_t, int32_t>, Folds<kSum, int8_t, int32_t>, Folds<kSum, int32_t>,
      Folds<kMax, int16_t>, Folds<kMax, float>, Folds<kSum, float>, Folds<FoldOp::kSquares, float>,
      Folds<kMin, int8_t>, Folds<kMin, int16_t>, Folds<kMin, float>, Folds<kMax, uint8_t>,
      Folds<kMin, uint8_t>, Folds<kSum, uint8_t, int16_t>, Folds<kSum, uint8_t, int32_t>
  >(key_of(kind.op, kind.element, kind.total));
  // clang-format on
}

// Q stands for each quantised type.
template <class... Q>
Offer<MapLoop> offer_map_for(uint32_t key) {
  return offer_from<MapLoop, Divides<int16_t, int8_t>, Divides<int16_t, uint8_t>,
                    Divides<int32_t, Q>..., Requantizes<int32_t, Q>..., Requantizes<int16_t, Q>...,
                    Requantizes<int8_t, Q>..., Requantizes<uint8_t, int8_t>, Scales<MapOp::kScale>,
                    Scales<MapOp::kRoot>>(key);
}

Offer<MapLoop> offer_map(const MapKind& kind) {
  return offer_map_for<int8_t, uint8_t, int16_t>(key_of(kind.op, kind.from, kind.to));
}

Offer<BinaryLoop> offer_binary(const BinaryKind& kind) {
  return offer_from<BinaryLoop, CombinesInt8<BinaryOp::kAdd>, CombinesInt8<BinaryOp::kMultiply>,
                    CombinesFloats<BinaryOp::kAdd>, CombinesFloats<BinaryOp::kMultiply>>(
      key_of(kind.op, kind.element, kind.element));
}

Offer<MatmulLoops> offer_matmul(const MatmulKind& kind) {
  static constexpr MatmulLoops kInt8{
      TARN_LOOP(multiply_int8), TARN_LOOP(gather<int8_t>), Lane::kI8, 1, 2, 0, 0, 0, nullptr,
      TARN_LOOP(fold_bias)};
  static constexpr MatmulLoops kFloat{
      TARN_LOOP(multiply_floats), TARN_LOOP(gather<float>), Lane::kF32, 1, 1, 0, 0, 0, nullptr};
  if (kind.element == Lane::kF32) return {has_type(Type::kFloat32) ? &kFloat : nullptr};
  if (!kind.constant_weights) return {nullptr, "the vector loop needs constant weights"};
  return {&kInt8};
}

Offer<DepthwiseLoop> offer_depthwise(const DepthwiseKind& kind) {
  static constexpr DepthwiseLoop kInt8{TARN_LOOP(convolve_int8)};
  static constexpr DepthwiseLoop kFloat{TARN_LOOP(convolve_floats)};
  if (!has_operator(Builtin::kDepthwiseConv2d)) return {};
  if (kind.element == Lane::kI8) return {&kInt8};
  if (kind.depth_multiplier > 1) return {nullptr, "the float loop takes no depth multiplier"};
  return {has_type(Type::kFloat32) ? &kFloat : nullptr};
}

}  // namespace

constexpr Backend kBackend{
    "helium",
    &portable::kBackend,
    /*alignment=*/8,
    /*ample_scratch_bytes=*/3072,
    /*tight_scratch_bytes=*/768,
    offer_fold,
    offer_map,
    /*search=*/nullptr,
    offer_binary,
    offer_matmul,
    offer_depthwise,
};

}  // namespace tarn::helium
