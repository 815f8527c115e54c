// Where each row's k largest elements are, the largest first. Of equal ones the earliest comes
// first, and a NaN counts as minus infinity.
#pragma once

#include "tarn/backends/backend_table.h"
#include "tarn/kernels/core/kernel.h"

namespace tarn {

struct TopKParams {
  int32_t rows = 0;
  int32_t length = 0;
  int32_t k = 0;
  Lane element = Lane::kF32;
  uint8_t unused[3] = {};
};

// The micro-kernel takes maxima. With it, stretches that hold no contender are passed over.
Status prepare_top_k(const Shape& shape, Type type, int32_t k, Chooser& chooser, TopKParams* params,
                     const FoldLoops** micro_kernel);

// Writes k int32 for one row.
void find_top_k(const TopKParams& params, const FoldLoops& micro_kernel, const uint8_t* row,
                uint8_t* indices);

extern const Kernel kTopKKernel;  // Its output may be of any integer type that holds the indices.

}  // namespace tarn
