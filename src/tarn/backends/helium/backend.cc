// What Helium, the vector extension of the Cortex-M55 and M85, offers.
#include "tarn/backends/helium/offers.h"
#include "tarn/backends/portable/loops.h"

#if TARN_HAS_HELIUM
#include "tarn/backends/helium/fold.h"
#include "tarn/backends/helium/map.h"
#endif

namespace tarn::helium {
namespace {

template <FoldOp kOp, class In, class Out = In, decltype(auto)... kAverage>
using Folds =
    Entry<FoldLoops, kOp, In, Out, TARN_LOOP(HELIUM, fold<kOp, In, Out>),
          TARN_LOOP(HELIUM, fold_runs<kOp, In, Out>), nullptr, 16 / kBytes<Out>, kAverage...>;

template <class In, class Sum>
using Averages = Folds<FoldOp::kSum, In, Sum, TARN_LOOP(HELIUM, average<In, Sum>)>;

template <class From, class To>
using Divides = Entry<MapLoop, MapOp::kDivide, From, To, TARN_LOOP(HELIUM, divide<From, To>)>;

template <class From, class To>
using Requantizes =
    Entry<MapLoop, MapOp::kRequantize, From, To, TARN_LOOP(HELIUM, requantize<From, To>)>;

template <MapOp kOp>
using Scales = Entry<MapLoop, kOp, float, float, TARN_LOOP(HELIUM, scale_floats<kOp>)>;

template <Subset kSubset>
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
  >(key_of<kSubset>(kind.op, kind.element, kind.total));
  // clang-format on
}

// Q stands for each quantised type.
template <class... Q, class Key>
Offer<MapLoop> offer_map_for(Key key) {
  return offer_from<MapLoop, Divides<int16_t, int8_t>, Divides<int16_t, uint8_t>,
                    Divides<int32_t, Q>..., Requantizes<int32_t, Q>..., Requantizes<int16_t, Q>...,
                    Requantizes<int8_t, Q>..., Requantizes<uint8_t, int8_t>, Scales<MapOp::kScale>,
                    Scales<MapOp::kRoot>>(key);
}

template <Subset kSubset>
Offer<MapLoop> offer_map(const MapKind& kind) {
  return offer_map_for<int8_t, uint8_t, int16_t>(key_of<kSubset>(kind.op, kind.from, kind.to));
}

}  // namespace

constexpr Backend kBackend{
    "helium",
    &portable::kBackend,
    /*alignment=*/8,
    /*ample_scratch_bytes=*/3072,
    /*tight_scratch_bytes=*/768,
    offer_fold<Subset::kAll>,
    offer_map<Subset::kAll>,
    /*search=*/nullptr,
    offer_binary,
    offer_matmul,
    offer_depthwise,
    offer_unary,
};

TARN_DEFINE_SUBSETS(helium, &portable::Only<kSubset>::kBackend)

}  // namespace tarn::helium
