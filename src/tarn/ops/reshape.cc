#include "tarn/ops/list.h"

namespace tarn::ops {

Status reshape(Operation& op) {
  enum : int32_t { kNewShape };
  const StoredTensor& input = op.inputs[0];
  TARN_TRY(op.require_output_type(input.type));
  op.chooser.set_method("no copy");

  // Converters have written the new shape as a second input, as an option, or only on the output.
  Vector<int32_t> dims = op.options.vector<int32_t>(kNewShape);
  const StoredTensor& second = op.inputs[1];
  if (op.input_count == 2 && second.data != nullptr && second.type == Type::kInt32) {
    dims = {second.data, second.shape.count()};
  }
  if (dims.size > kMaxRank) {
    return op.fail(Code::kUnsupported, "the new shape has rank %, and the limit is %", dims.size,
                   kMaxRank);
  }
  const bool old_style_scalar = dims.size == 1 && dims[0] == 0 && input.shape.count() == 1;
  Shape shape = op.output.shape;
  int32_t stretch = -1;
  if (dims.size > 0 && !old_style_scalar) {
    for (shape.rank = 0; shape.rank < dims.size; ++shape.rank) {
      const bool stretches = dims[shape.rank] == -1 && stretch < 0;
      if (stretches) stretch = shape.rank;
      shape.dims[shape.rank] = stretches ? 1 : dims[shape.rank];
    }
  }
  if (stretch >= 0 && shape.count() > 0) shape.dims[stretch] = input.shape.count() / shape.count();
  if (shape.count() != input.shape.count()) {
    return op.fail(Code::kInvalidModel, "the shape % can't be reshaped to %", input.shape, shape);
  }
  return op.set_output_shape(shape);
}

}  // namespace tarn::ops
