// FULLY_CONNECTED. Its terms are the input's depth, so it can accumulate as the input arrives.
#pragma once

#include "tarn/kernels/matmul.h"

namespace tarn {

struct FullyConnectedParams {
  MatmulParams matmul;
  int32_t batches = 0;
};

extern const Kernel kFullyConnectedKernel;

}  // namespace tarn
