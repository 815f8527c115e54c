// Defines the back end and its subsets, and so compiles the micro-kernels that are in headers.
#include "tarn/backends/arm_dsp/table.h"
#include "tarn/backends/portable/remainder.h"

namespace tarn::arm_dsp {

constexpr Backend kBackend = kTable;

TARN_DEFINE_SUBSETS_OVER_PORTABLE(arm_dsp, TARN_HAS_ARM_DSP)

}  // namespace tarn::arm_dsp
