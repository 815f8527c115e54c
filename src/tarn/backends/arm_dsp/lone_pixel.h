// Matrix products that take one pixel at a time, or have one channel: a vector times a matrix.
#pragma once

#include "tarn/backends/weighted_loops.h"

namespace tarn::arm_dsp {

// T is the outputs' type. With kWidened, a patch is laid out as an odd last pixel is in patches.h.
// Otherwise it is plain int8.
template <class T, bool kWidened>
void multiply_singly(const Matmul& m);

// For plain int8 patches.
void multiply_one_channel(const Matmul& m);

}  // namespace tarn::arm_dsp
