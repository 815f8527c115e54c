// Tensors that are made from a few numbers.
#pragma once

#include "tarn/kernels/core/kernel.h"

namespace tarn {

// start, start + step, and so on. Both are stored in the output's type: float32, int32 or int64.
struct RangeParams {
  uint8_t start[8] = {};
  uint8_t step[8] = {};
  int32_t count = 0;
  bool is_float = false;
  uint8_t unused[3] = {};
};

extern const Kernel kRangeKernel;

// Its parameters are the output's Extent, whose columns are the classes. It reads an int32 or int64
// class for each row and channel, then the value for that class, then the value for the others.
extern const Kernel kOneHotKernel;

}  // namespace tarn
