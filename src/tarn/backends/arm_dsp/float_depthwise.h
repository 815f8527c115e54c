// Float depthwise convolution on the FPU that most of these cores have.
#pragma once

#include "tarn/backends/weighted_loops.h"

namespace tarn::arm_dsp {

// For a depth multiplier of 1.
void convolve_floats(const Depthwise& d);

}  // namespace tarn::arm_dsp
