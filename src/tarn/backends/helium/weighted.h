// Matrix products and depthwise convolution on Helium.
#pragma once

#include "tarn/backends/weighted_loops.h"

namespace tarn::helium {

template <class T>
void gather(const Block& block, int32_t zero_point);

// Patches keep their zero point, which fold_bias takes off the biases instead.
void multiply_int8(const Matmul& m);
void fold_bias(const Matmul& m, uint8_t* biases);

void multiply_floats(const Matmul& m);

void convolve_int8(const Depthwise& d);
void convolve_floats(const Depthwise& d);

}  // namespace tarn::helium
