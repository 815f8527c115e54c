// Defines the back end and its subsets, and so compiles the micro-kernels that are in headers.
#include "tarn/backends/helium/table.h"
#include "tarn/backends/portable/remainder.h"

namespace tarn::helium {

constexpr Backend kBackend = kTable;

TARN_DEFINE_SUBSETS_OVER_PORTABLE(helium, TARN_HAS_HELIUM)

}  // namespace tarn::helium
