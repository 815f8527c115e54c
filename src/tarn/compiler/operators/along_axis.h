// The operators whose outputs each depend on a whole line of the input.
#pragma once

#include "tarn/compiler/operators/operator.h"

namespace tarn::ops {

Status softmax(Operation& op);
Status int8_softmax(Operation& op);
Status log_softmax(Operation& op);
Status l2_normalization(Operation& op);
Status cumulative_sum(Operation& op);

}  // namespace tarn::ops
