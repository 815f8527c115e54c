// Operators that take each element by itself: QUANTIZE, DEQUANTIZE and LEAKY_RELU.
#pragma once

#include "tarn/backends/backend_table.h"
#include "tarn/kernels/kernel.h"

namespace tarn {

struct UnaryParams {
  Pointer<const MapLoop> loop;
  MapParams map;
  Extent extent;
};

extern const Kernel kUnaryKernel;

}  // namespace tarn
