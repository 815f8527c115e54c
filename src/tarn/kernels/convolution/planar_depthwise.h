// DEPTHWISE_CONV_2D by planes: a tile of a few input channels is copied into the scratch, one plane
// for each and with its padding, and the micro-kernel slides the window along the planes' lines.
// That pays where a call has many pixels. A region with few goes to kDepthwiseKernel.
#pragma once

#include "tarn/kernels/convolution/depthwise.h"

namespace tarn {

struct PlanarDepthwiseParams {
  DepthwiseParams depthwise;
  bool interleaves = false;  // As the micro-kernel does.
  uint8_t unused[3] = {};
  int32_t scratch_bytes = 0;

  // Sets scratch_bytes. False if the layer can't go by planes.
  bool prepare(int32_t scratch_limit);
};

extern const Kernel kPlanarDepthwiseKernel;

}  // namespace tarn
