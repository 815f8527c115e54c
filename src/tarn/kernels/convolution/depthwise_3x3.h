// int8 DEPTHWISE_CONV_2D with a 3x3 window, which is most of that work in real networks. The
// micro-kernel takes whole rows with their edges, and reads the input where it lies, so it is
// nearly as fast on a band of one row as on a whole layer.
#pragma once

#include "tarn/kernels/convolution/depthwise.h"

namespace tarn {

// Whether the layer is one that a Depthwise3x3 can describe.
bool suits_3x3_kernel(const DepthwiseParams& p);

// Takes DepthwiseParams.
extern const Kernel kDepthwise3x3Kernel;

}  // namespace tarn
