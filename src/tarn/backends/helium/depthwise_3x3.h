// DepthwiseLoop::convolve_3x3.
#pragma once

#include "tarn/backends/weighted_loops.h"

namespace tarn::helium {

void convolve_3x3(const Depthwise3x3& job);

}  // namespace tarn::helium
