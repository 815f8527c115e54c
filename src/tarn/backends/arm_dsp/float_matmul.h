// Float matrix products on the FPU that most of these cores have.
#pragma once

#include "tarn/backends/weighted_loops.h"

namespace tarn::arm_dsp {

void multiply_floats(const Matmul& m);

}  // namespace tarn::arm_dsp
