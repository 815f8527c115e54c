// CONV_2D: the inputs under a few windows are gathered into patches, and multiplied by the weights.
#pragma once

#include "tarn/kernels/matmul.h"
#include "tarn/kernels/window.h"

namespace tarn {

struct ConvolutionParams {
  MatmulParams matmul;
  Window window;
  int32_t input_channels = 0;
};

extern const Kernel kConvolutionKernel;

}  // namespace tarn
