// The offers for RISC-V cores with Zve32x. Nothing here depends on the machine or on its vector
// length, so neither does a plan.
#include "tarn/backends/rvv/loops.h"

namespace tarn::rvv {
namespace {

// Plans assume 128-bit registers, which folds take two or more at a time.
constexpr int32_t kFoldWidth = 32;

template <FoldOp kOp, class In, class Out>
using FoldEntry = Entry<FoldLoops, kOp, In, Out, TARN_LOOP(RVV, Folds<kOp, In, Out>::fold),
                        TARN_LOOP(RVV, Folds<kOp, In, Out>::fold_runs),
                        TARN_LOOP(RVV, Folds<kOp, In, Out>::scan), kFoldWidth>;

template <MapOp kOp, class From, class To>
using MapEntry = Entry<MapLoop, kOp, From, To, TARN_LOOP(RVV, map<kOp, From, To>)>;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TARN_FOLD_ENTRY(op, In, Out) , FoldEntry<FoldOp::op, In, Out>
#define TARN_MAP_ENTRY(op, From, To) , MapEntry<MapOp::op, From, To>
// NOLINTEND(bugprone-macro-parentheses)

template <Subset kSubset>
Offer<FoldLoops> offer_fold(const FoldKind& kind) {
  const auto key = key_of<kSubset>(kind.op, kind.element, kind.total);
  const auto offer = offer_from<FoldLoops TARN_RVV_FOLDS(TARN_FOLD_ENTRY)>(key);
  return offer.loops != nullptr ? offer : decline<FoldLoops>(kind.element, kind.total);
}

template <Subset kSubset>
Offer<MapLoop> offer_map(const MapKind& kind) {
  const auto key = key_of<kSubset>(kind.op, kind.from, kind.to);
  const auto offer = offer_from<MapLoop TARN_RVV_MAPS(TARN_MAP_ENTRY)>(key);
  return offer.loops != nullptr ? offer : decline<MapLoop>(kind.from, kind.to);
}

}  // namespace

constexpr Backend kBackend{
    "rvv",
    &word::kBackend,
    /*alignment=*/8,
    /*ample_scratch_bytes=*/4096,
    /*tight_scratch_bytes=*/256,
    offer_fold<Subset::kAll>,
    offer_map<Subset::kAll>,
    /*search=*/nullptr,
    offer_binary,
    offer_matmul,
    offer_depthwise,
    offer_unary,
};

TARN_DEFINE_SUBSETS(rvv, &word::Only<kSubset>::kBackend)

}  // namespace tarn::rvv
