// DEPTHWISE_CONV_2D by planes: a tile of a few input channels is copied into the scratch, one plane
// for each and with its padding, and the micro-kernel slides the window along the planes' lines.
// That pays where a call has many pixels. A region with few goes to kDepthwiseKernel.
#pragma once

#include "tarn/kernels/convolution/depthwise.h"

namespace tarn {

struct PlanarDepthwiseParams {
  DepthwiseParams depthwise;
  int32_t scratch_bytes = 0;
};

// The outputs in the longest line that planes could have, or 0 if the layer can't go by planes.
int32_t planar_line_length(const DepthwiseParams& params, int32_t scratch_limit);

// For a layer that can.
int32_t planar_scratch_bytes(const DepthwiseParams& params, int32_t scratch_limit);

extern const Kernel kPlanarDepthwiseKernel;

}  // namespace tarn
