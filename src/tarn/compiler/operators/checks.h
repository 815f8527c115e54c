// Checks of a tensor's type and shape, and of the number of outputs, that many operators share.
#pragma once

#include "tarn/compiler/operators/operator.h"

namespace tarn::ops {

// Each of these names the tensor by its `role` in a message.
Status require_type(Operation& op, const Tensor& tensor, const char* role, Type type);
Status require_type_and_shape(Operation& op, const Tensor& tensor, const char* role, Type type,
                              const Shape& shape);
Status require_output_count(Operation& op, int32_t count);

}  // namespace tarn::ops
