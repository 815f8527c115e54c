// An int8 3x3 depthwise convolution by planes, which is most of that work in real
// networks. Compilers spill too much of it, so it is in assembly.
#pragma once

#include "tarn/backends/weighted_loops.h"

namespace tarn::arm_dsp {

void convolve_three_by_three(const Planes& job);

}  // namespace tarn::arm_dsp
