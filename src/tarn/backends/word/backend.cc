// Defines the back end and its subsets, and so compiles the micro-kernels that are in headers.
#include "tarn/backends/portable/remainder.h"
#include "tarn/backends/word/table.h"

namespace tarn::word {

constexpr Backend kBackend = kTable;

TARN_DEFINE_SUBSETS_OVER_PORTABLE(word, TARN_HAS_WORD)

}  // namespace tarn::word
