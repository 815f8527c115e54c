// An int8 3x3 depthwise convolution by planes. Compilers spill too much of it, so it is in
// assembly.
#pragma once

#include "tarn/backends/weighted_loops.h"

namespace tarn::arm_dsp {

void convolve_planes_3x3(const Planes& job);

}  // namespace tarn::arm_dsp
