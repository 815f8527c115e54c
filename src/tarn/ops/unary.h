// Steps of the unary operators that other operators need too.
#pragma once

#include "tarn/ops/operator.h"

namespace tarn::ops {

// A step that gives the quantised `input` the type and the quantisation of `result`.
Status emit_requantize(Operation& op, const Tensor& input, const Tensor& result);

}  // namespace tarn::ops
