// Defines the back end and its subsets, and so compiles the micro-kernels that are in headers.
#include "tarn/backends/mac16/table.h"

namespace tarn::mac16 {

constexpr Backend kBackend = kTable;

template <Subset kSubset>
const Backend Only<kSubset>::kBackend = subset_of(mac16::kBackend, &word::Only<kSubset>::kBackend,
                                                  nullptr, nullptr);
TARN_EACH_SUBSET(TARN_INSTANTIATE_SUBSET)

}  // namespace tarn::mac16
