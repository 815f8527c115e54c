// The operators that have weights.
#pragma once

#include "tarn/compiler/operators/operator.h"

namespace tarn::ops {

// weighted_convolutions.cc
Status convolution(Operation& op);
Status depthwise_convolution(Operation& op);
Status transpose_convolution(Operation& op);
Status transpose_convolution_with_bias(Operation& op);

// convolution_3d.cc
Status convolution_3d(Operation& op);

// weighted_products.cc
Status fully_connected(Operation& op);
Status batch_matmul(Operation& op);

}  // namespace tarn::ops
