// Puts an int8 layer's computed channels back among those that the compiler proved constant.
#pragma once

#include "tarn/kernels/core/kernel.h"

namespace tarn {

struct InsertChannelsParams {
  Extent output;
  int32_t computed_count = 0;
  // Among the constants: a uint16 for each computed channel's place, then a pixel of the output.
  int32_t table = 0;
};

extern const Kernel kInsertChannelsKernel;

}  // namespace tarn
