// Matrix products that take one pixel at a time, or have one channel: a vector times a matrix.
#pragma once

#include "tarn/backends/weighted_loops.h"

namespace tarn::arm_dsp {

// T is the outputs' type. A patch is widened, as patches.h has an odd last pixel, or is plain int8.
template <class T, bool kWidened>
void multiply_singly(const Matmul& m);

// For plain int8 patches.
void multiply_one_channel(const Matmul& m);

}  // namespace tarn::arm_dsp
