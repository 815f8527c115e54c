// Defines the back end and its subsets, and so compiles the micro-kernels that are in headers.
#include "tarn/backends/rvv/table.h"

namespace tarn::rvv {

constexpr Backend kBackend = kTable;

TARN_DEFINE_SUBSETS_FROM(rvv, &word::Only<kSubset>::kBackend, select_fold, select_map)

}  // namespace tarn::rvv
