// Operators that make a tensor larger, by padding or by repeating it.
#include "tarn/compiler/operators/layout.h"

namespace tarn::ops {
namespace {

Status require_scalar(Operation& op, const Tensor& value) {
  if (value.shape.count() == 1 && value.type == op.output.type) return {};
  return op.fail(Code::kInvalidModel, "the value must be one %, but is % of shape %",
                 op.output.type, value.type, value.shape);
}

Status emit_padding(Operation& op, Edge edge) {
  const Tensor& input = op.inputs[0];
  const Tensor* const value = op.input_count == 3 ? &op.inputs[2] : nullptr;
  TARN_TRY(op.require_output_type(input.type));
  if (value != nullptr) TARN_TRY(require_scalar(op, *value));
  Integers amounts;
  TARN_TRY(op.read_integers(op.inputs[1], "paddings", &amounts));
  if (amounts.size != 2 * input.shape.rank) {
    return op.fail(Code::kInvalidModel,
                   "it has % paddings, but the shape % takes two for each axis", amounts.size,
                   input.shape);
  }
  CopyPattern pattern;
  pattern.edge = edge;
  Shape shape;
  for (int32_t axis = 0; axis < input.shape.rank; ++axis) {
    const int32_t before = amounts[2 * axis];
    const int32_t after = amounts[2 * axis + 1];
    const int32_t size = input.shape[axis];
    const int32_t most =
        edge == Edge::kValue ? INT32_MAX : max(size - (edge == Edge::kReflect ? 1 : 0), int32_t{0});
    if (min(before, after) < 0 || max(before, after) > most) {
      return op.fail(Code::kInvalidModel, "the paddings % and % are out of range on axis % of %",
                     before, after, axis, input.shape);
    }
    TARN_TRY(append_axis(op, &shape, int64_t{before} + size + after));
    pattern.add_padded(before, size, after, stride_of(input.shape, axis));
  }
  TARN_TRY(op.set_output_shape(shape));
  return emit_copy(op, input, pattern, shape, value);
}

// All of the output is padding around an input that isn't there.
Status emit_filling(Operation& op, const Shape& shape, const Tensor& value) {
  TARN_TRY(op.set_output_shape(shape));
  Tensor nothing;
  nothing.type = op.output.type;
  nothing.shape = {0};
  CopyPattern pattern;
  pattern.add_padded(shape.count(), 0, 0, 0);
  return emit_copy(op, nothing, pattern, shape, &value);
}

}  // namespace

Status pad(Operation& op) { return emit_padding(op, Edge::kValue); }

Status mirror_pad(Operation& op) {
  enum : int32_t { kMode };
  const auto mode = op.options.scalar<uint8_t>(kMode);
  if (mode > 1) {
    return op.fail(Code::kInvalidModel, "the mode % is neither REFLECT nor SYMMETRIC", mode);
  }
  return emit_padding(op, mode == 0 ? Edge::kReflect : Edge::kSymmetric);
}

Status tile(Operation& op) {
  const Tensor& input = op.inputs[0];
  Shape times;
  TARN_TRY(op.require_output_type(input.type));
  TARN_TRY(op.read_shape(op.inputs[1], "list of multiples", &times));
  if (times.rank != input.shape.rank) {
    return op.fail(Code::kInvalidModel, "the multiples % don't suit the shape %", times,
                   input.shape);
  }
  CopyPattern pattern;
  Shape shape;
  for (int32_t axis = 0; axis < times.rank; ++axis) {
    TARN_TRY(append_axis(op, &shape, int64_t{times[axis]} * input.shape[axis]));
    pattern.add(times[axis], 0);
    pattern.add(input.shape[axis], stride_of(input.shape, axis));
  }
  TARN_TRY(op.set_output_shape(shape));
  return emit_copy(op, input, pattern, shape);
}

Status broadcast_to(Operation& op) {
  const Tensor& input = op.inputs[0];
  Shape shape;
  TARN_TRY(op.require_output_type(input.type));
  TARN_TRY(read_output_dims(op, op.inputs[1], "shape", {0, op.output.shape.rank}, &shape));
  const int32_t added = shape.rank - input.shape.rank;
  bool fits = added >= 0;
  CopyPattern pattern;
  for (int32_t axis = 0; axis < shape.rank && fits; ++axis) {
    const int32_t size = axis < added ? 1 : input.shape[axis - added];
    fits = size == 1 || size == shape[axis];
    pattern.add(shape[axis], size == 1 ? 0 : stride_of(input.shape, axis - added));
  }
  if (!fits) {
    return op.fail(Code::kInvalidModel, "the shape % doesn't broadcast to %", input.shape, shape);
  }
  TARN_TRY(op.set_output_shape(shape));
  return emit_copy(op, input, pattern, shape);
}

Status fill(Operation& op) {
  Shape shape;
  TARN_TRY(read_output_dims(op, op.inputs[0], "shape", {0, op.output.shape.rank}, &shape));
  TARN_TRY(require_scalar(op, op.inputs[1]));
  return emit_filling(op, shape, op.inputs[1]);
}

Status zeros_like(Operation& op) {
  // As in TFLM, the stored value is 0 whatever the zero point.
  static constexpr uint8_t kZero[8] = {};
  Tensor zero;
  zero.type = op.inputs[0].type;
  zero.data = zero.values = kZero;
  TARN_TRY(op.require_output_type(zero.type));
  return emit_filling(op, op.inputs[0].shape, zero);
}

}  // namespace tarn::ops
