// Each operator's way to prepare. list.cc ties them to the format's codes.
#pragma once

#include "tarn/ops/layout.h"
#include "tarn/ops/weighted.h"
#include "tarn/pooling.h"
#include "tarn/reduction.h"

namespace tarn::ops {

Status pool(Operation& op, Pool kind);
Status reduce(Operation& op, Reduction kind);
Status arg_extreme(Operation& op, Extreme kind);
Status binary(Operation& op, BinaryOp kind);
Status quantize(Operation& op);
Status dequantize(Operation& op);
Status leaky_relu(Operation& op);
Status softmax(Operation& op);

}  // namespace tarn::ops
