// Softmax along the channels.
#pragma once

#include "tarn/base/fixed_point.h"
#include "tarn/kernels/kernel.h"

namespace tarn {

struct SoftmaxParams {
  Extent extent;
  float beta = 1;
  // For int8: takes a difference of stored values to a number with 26 fraction bits.
  Multiplier to_exponent;
  // Values further below the largest than this have probability 0.
  int32_t farthest = 0;

  SoftmaxParams() = default;
  SoftmaxParams(const Extent& tensor, float beta_value, float input_scale);
};

// The element sizes of the views tell the types: float to float, or int8 to int8 or int16.
extern const Kernel kSoftmaxKernel;

}  // namespace tarn
