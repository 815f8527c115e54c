// TRANSPOSE_CONV. Outputs that are a stride apart meet the same taps of the filter, so each such
// set is an ordinary convolution with a part of the filter, reversed. No product is wasted on the
// zeros between inputs, and no sums are kept.
#pragma once

#include "tarn/kernels/convolution/matmul.h"
#include "tarn/kernels/convolution/stored_weights.h"
#include "tarn/kernels/core/window.h"

namespace tarn {

struct TransposedConvolutionParams {
  MatmulParams matmul;  // Its depth is that of the largest part.
  StoredWeights weights;
  Scatter y;
  Scatter x;
  int32_t batches = 0;
  int32_t input_channels = 0;
};

extern const Kernel kTransposedConvolutionKernel;

}  // namespace tarn
