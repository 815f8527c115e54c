// Defines the back end and its subsets, and so compiles the micro-kernels that are in headers.
#include "tarn/backends/pie/table.h"

namespace tarn::pie {

constexpr Backend kBackend = kTable;

TARN_DEFINE_SUBSETS_FROM(pie, &word::Only<kSubset>::kBackend, select_fold, select_map)

}  // namespace tarn::pie
