// Defines the back end and its subsets, and so compiles the micro-kernels that are in headers.
#include "tarn/backends/portable/table.h"

namespace tarn::portable {

constexpr Backend kBackend = kTable;

template <Subset kSubset>
const Backend Only<kSubset>::kBackend = subset_of(portable::kBackend, nullptr,
                                                  if_general(select_fold<kSubset>),
                                                  if_general(select_map<kSubset>));
TARN_EACH_SUBSET(TARN_INSTANTIATE_SUBSET)

}  // namespace tarn::portable
