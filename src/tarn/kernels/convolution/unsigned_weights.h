// Layers of a network that is uint8 throughout. Their activations have been made int8, but their
// weights less their zero point need nine bits, which no int8 micro-kernel takes.
#pragma once

#include "tarn/kernels/convolution/depthwise.h"
#include "tarn/kernels/convolution/volume_patches.h"

namespace tarn {

// A product takes each weight as the int8 that is 128 less. What the zero point then leaves over is
// the same for all of a pixel's channels, and comes off as the sums are requantised.
struct UnsignedProductParams {
  VolumeConvolution convolution;
  int32_t weight_zero_point = 0;  // Less 128.
  int32_t block_channels = 0;     // Whose weights and sums the scratch holds.
};

struct UnsignedProductMicroKernels {
  const MatmulLoops* multiply = nullptr;
  const MapLoop* requantize = nullptr;
};

extern const Kernel kUnsignedProductKernel;

// A depthwise layer's table has each weight as the sum of a few int8, which are taps of their own.
struct UnsignedDepthwiseParams {
  DepthwiseParams depthwise;
  int32_t weight_zero_point = 0;
  int32_t parts = 1;
};

extern const Kernel kUnsignedDepthwiseKernel;
extern const TableFiller kUnsignedDepthwiseTables;

}  // namespace tarn
