// DEPTHWISE_CONV_2D. The micro-kernel, a DepthwiseLoop, gets a list of the taps inside the tensor
// (an indirection buffer), so it never sees padding, dilation or line buffers.
#pragma once

#include "tarn/kernels/convolution/requantization.h"
#include "tarn/kernels/core/kernel.h"
#include "tarn/kernels/core/window.h"

namespace tarn {

struct DepthwiseParams {
  Requantization requantization;
  Window window;
  int32_t depth_multiplier = 1;
};

// As the kernel runs, for weights whose channels come `parts` times in each tap, to be added up.
// The scratch must be that many times as large.
void convolve_in_parts(const DepthwiseParams& p, int32_t parts, const Operands& operands,
                       const Work& work);

extern const Kernel kDepthwiseKernel;
extern const Kernel kStagedDepthwiseKernel;  // Takes WithStaging<DepthwiseParams>.

}  // namespace tarn
