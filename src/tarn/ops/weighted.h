// The operators that have weights.
#pragma once

#include "tarn/ops/operator.h"

namespace tarn::ops {

Status convolution(Operation& op);
Status depthwise_convolution(Operation& op);
Status fully_connected(Operation& op);

}  // namespace tarn::ops
