#include "tarn/compiler/operators/checks.h"

namespace tarn::ops {

Status require_type(Operation& op, const Tensor& tensor, const char* role, Type type) {
  if (tensor.type == type) return {};
  return op.fail(Code::kInvalidModel, "the % must be %, not %", role, type, tensor.type);
}

Status require_type_and_shape(Operation& op, const Tensor& tensor, const char* role, Type type,
                              const Shape& shape) {
  if (tensor.type == type && tensor.shape == shape) return {};
  return op.fail(Code::kInvalidModel, "the % must be % with shape %, not % with shape %", role,
                 type, shape, tensor.type, tensor.shape);
}

Status require_output_count(Operation& op, int32_t count) {
  if (op.stored.outputs.size == count) return {};
  return op.fail(Code::kInvalidModel, "it has % outputs, but takes %", op.stored.outputs.size,
                 count);
}

}  // namespace tarn::ops
