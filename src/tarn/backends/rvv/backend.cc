// The offers for RISC-V cores with Zve32x. Nothing here depends on the machine or on its vector
// length, so neither does a plan.
#include "tarn/backends/rvv/loops.h"

#if TARN_HAS_RVV
#define TARN_RVV_LOOP(...) __VA_ARGS__
#else
#define TARN_RVV_LOOP(...) Elsewhere()
#endif

namespace tarn::rvv {
namespace {

// Plans assume 128-bit registers, which folds take two or more at a time.
constexpr int32_t kFoldWidth = 32;

template <FoldOp kOp, class In, class Out>
struct FoldEntry {
  static constexpr uint32_t kKey = key_of(kOp, kLaneOf<In>, kLaneOf<Out>);
  static constexpr FoldLoops kLoops{TARN_RVV_LOOP(Folds<kOp, In, Out>::fold),
                                    TARN_RVV_LOOP(Folds<kOp, In, Out>::fold_runs),
                                    TARN_RVV_LOOP(Folds<kOp, In, Out>::scan), kFoldWidth};
};

template <MapOp kOp, class From, class To>
struct MapEntry {
  static constexpr uint32_t kKey = key_of(kOp, kLaneOf<From>, kLaneOf<To>);
  static constexpr MapLoop kLoops{TARN_RVV_LOOP(map<kOp, From, To>)};
};

template <BinaryOp kOp>
struct BinaryEntry {
  static constexpr uint32_t kKey = key_of(kOp, Lane::kI8, Lane::kI8);
  static constexpr BinaryLoop kLoops{TARN_RVV_LOOP(combine<kOp>)};
};

constexpr MatmulLoops kMatmul{
    TARN_RVV_LOOP(multiply), TARN_RVV_LOOP(gather), Lane::kI8, 1, kPixelBlock, 0, 0, 0, nullptr};

constexpr DepthwiseLoop kDepthwise{TARN_RVV_LOOP(convolve)};

template <class Loops>
Offer<Loops> decline(Lane from, Lane to) {
  if (from == Lane::kF32 || to == Lane::kF32) return {nullptr, "Zve32x has no floating point"};
  if (size_of(from) > 4 || size_of(to) > 4) return {nullptr, "Zve32x has no 64-bit elements"};
  return {};
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TARN_FOLD_ENTRY(op, In, Out) , FoldEntry<FoldOp::op, In, Out>
#define TARN_MAP_ENTRY(op, From, To) , MapEntry<MapOp::op, From, To>
// NOLINTEND(bugprone-macro-parentheses)

Offer<FoldLoops> offer_fold(const FoldKind& kind) {
  const uint32_t key = key_of(kind.op, kind.element, kind.total);
  const auto offer = offer_from<FoldLoops TARN_RVV_FOLDS(TARN_FOLD_ENTRY)>(key);
  return offer.loops != nullptr ? offer : decline<FoldLoops>(kind.element, kind.total);
}

Offer<MapLoop> offer_map(const MapKind& kind) {
  const uint32_t key = key_of(kind.op, kind.from, kind.to);
  const auto offer = offer_from<MapLoop TARN_RVV_MAPS(TARN_MAP_ENTRY)>(key);
  return offer.loops != nullptr ? offer : decline<MapLoop>(kind.from, kind.to);
}

Offer<BinaryLoop> offer_binary(const BinaryKind& kind) {
  if (kind.element != Lane::kI8) return decline<BinaryLoop>(kind.element, kind.element);
  return offer_from<BinaryLoop, BinaryEntry<BinaryOp::kAdd>, BinaryEntry<BinaryOp::kMultiply>>(
      key_of(kind.op, kind.element, kind.element));
}

Offer<MatmulLoops> offer_matmul(const MatmulKind& kind) {
  if (kind.element != Lane::kI8) return decline<MatmulLoops>(kind.element, kind.element);
  return {&kMatmul};
}

Offer<DepthwiseLoop> offer_depthwise(const DepthwiseKind& kind) {
  if (kind.element != Lane::kI8) return decline<DepthwiseLoop>(kind.element, kind.element);
  return {&kDepthwise};
}

}  // namespace

constexpr Backend kBackend{
    "rvv",
    &word::kBackend,
    /*alignment=*/8,
    /*ample_scratch_bytes=*/4096,
    /*tight_scratch_bytes=*/256,
    offer_fold,
    offer_map,
    /*search=*/nullptr,
    offer_binary,
    offer_matmul,
    offer_depthwise,
};

}  // namespace tarn::rvv
