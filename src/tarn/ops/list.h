// Each operator's way to prepare. list.cc ties them to the format's codes.
#pragma once

#include "tarn/ops/operator.h"
#include "tarn/pooling.h"
#include "tarn/reduction.h"

namespace tarn::ops {

Status pool(Operation& op, Pool kind);
Status reduce(Operation& op, Reduction kind);
Status arg_extreme(Operation& op, Extreme kind);
Status convolution(Operation& op);
Status depthwise_convolution(Operation& op);
Status fully_connected(Operation& op);
Status binary(Operation& op, BinaryOp kind);
Status quantize(Operation& op);
Status dequantize(Operation& op);
Status leaky_relu(Operation& op);
Status softmax(Operation& op);
Status reshape(Operation& op);

}  // namespace tarn::ops
