// Defines the back end and its subsets, and so compiles the micro-kernels that are in headers.
#include "tarn/backends/arc/table.h"

namespace tarn::arc {

constexpr Backend kBackend = kTable;

template <Subset kSubset>
const Backend Only<kSubset>::kBackend = subset_of(arc::kBackend, &word::Only<kSubset>::kBackend,
                                                  select_fold<kSubset>, nullptr);
TARN_EACH_SUBSET(TARN_INSTANTIATE_SUBSET)

}  // namespace tarn::arc
