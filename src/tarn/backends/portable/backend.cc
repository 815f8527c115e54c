#include "tarn/backends/portable/fold.h"
#include "tarn/backends/portable/loops.h"
#include "tarn/backends/portable/map.h"

namespace tarn::portable {
namespace {

// Tuned back ends may still hand a block to a loop that is not on offer.
template <class Function>
constexpr Function* if_general(Function* offer) {
  return TARN_GENERAL_KERNELS ? offer : nullptr;
}

}  // namespace

constexpr Backend kBackend{
    "portable",
    /*fallback=*/nullptr,
    /*alignment=*/8,
    /*ample_scratch_bytes=*/4096,
    /*tight_scratch_bytes=*/256,
    if_general(offer_fold<Subset::kAll>),
    if_general(offer_map<Subset::kAll>),
    if_general(offer_search),
    if_general(offer_binary),
    if_general(offer_matmul),
    if_general(offer_depthwise),
    if_general(offer_unary),
};

template <Subset kSubset>
const Backend Only<kSubset>::kBackend = subset_of(portable::kBackend, nullptr,
                                                  if_general(offer_fold<kSubset>),
                                                  if_general(offer_map<kSubset>));
TARN_EACH_SUBSET(TARN_INSTANTIATE_SUBSET)

}  // namespace tarn::portable
