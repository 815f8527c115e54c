#include "tarn/compiler/operators/operator.h"

#include "tarn/compiler/variables.h"

namespace tarn {

Status Operation::require_fit(const Shape& shape, Type type) {
  if (fits_limit(shape, type)) return {};
  return fail(Code::kUnsupported, "the result % is too large: the limit is 1 GiB", shape);
}

Status Operation::set_output_shape(const Shape& shape) {
  TARN_TRY(require_fit(shape, output.type));
  shape_changed_ = shape_changed_ || output.shape != shape;
  if (shape_changed_ && output.free_axes == 0 && !graph.may_replace(output.shape, shape)) {
    return fail(Code::kInvalidModel, "the output's shape is stored as %, but the inputs give %",
                output.shape, shape);
  }
  output.shape = shape;
  return {};
}

Status Operation::require_output_type(Type type) {
  if (output.type == type) return {};
  return fail(Code::kInvalidModel, "the output's type is %, but it must be %", output.type, type);
}

Status Operation::read_quantization(const StoredTensor& tensor, bool must_have_scale,
                                    Quantization* result) {
  if (tensor.scales.size > 1) {
    return fail(Code::kUnsupported, "'%' has a scale for each channel, which only weights may have",
                tensor.name);
  }
  if (tensor.scales.size == 0 && must_have_scale && is_quantized(tensor.type)) {
    return fail(Code::kInvalidModel, "'%' is %, but has no quantisation scale", tensor.name,
                tensor.type);
  }
  *result = tensor.quantization();
  return {};
}

int32_t Operation::scratch_for_rows() const {
  constexpr int32_t kLeast = 64;
  const int32_t most = TARN_FAST_MEMORY ? budget.row_scratch_bytes : budget.scratch_bytes;
  if (budget.roomy) return most;
  const int32_t row_bytes = extent_of(inputs[0].shape).row_elements() * size_of(inputs[0].type);
  return min(most, max(min(row_bytes, most) * 2 - kLeast, kLeast));
}

Status Operation::read_activation(int32_t field, Activation* activation) {
  const auto number = options.scalar<uint8_t>(field);
  *activation = static_cast<Activation>(number);
  if (*activation <= Activation::kRelu6) return {};
  return fail(Code::kUnsupported,
              "the fused activation % is not one of NONE, RELU, RELU_N1_TO_1 and RELU6", number);
}

Status Operation::read_padding(int32_t field, Padding* padding) {
  const auto number = options.scalar<uint8_t>(field);
  *padding = static_cast<Padding>(number);
  if (*padding <= Padding::kValid) return {};
  return fail(Code::kInvalidModel, "the padding % is neither SAME nor VALID", number);
}

Status Operation::read_input(int32_t index, Tensor* tensor, bool keep_packed) {
  const Code code = graph.read(stored.inputs[index], tensor, why);
  if (code != Code::kOk) return as_status(code);
  if (!keep_packed) graph.unpack(tensor);
  return {};
}

Status Operation::read_handle_or_input(int32_t index, Tensor* tensor) {
  const Code code = graph.read_handle_or_tensor(stored.inputs[index], tensor, why);
  if (code != Code::kOk) return as_status(code);
  if (tensor->is_variable && !tensor->is_handle) take_snapshot(graph, tensor);
  return {};
}

Status Operation::require_known_integers(const Tensor& tensor, const char* role) {
  if (tensor.type != Type::kInt32 && tensor.type != Type::kInt64) {
    return fail(Code::kInvalidModel, "the % must be int32 or int64, not %", role, tensor.type);
  }
  return require_known(tensor, role);
}

Status Operation::require_known(const Tensor& tensor, const char* role) {
  if (tensor.values != nullptr) return {};
  // After a failure, they may be unknown for no fault of this operator's.
  return fail(graph.follows_failure ? Code::kInvalidModel : Code::kUnsupported,
              "the % must be known at load, but '%' depends on the model's input values", role,
              tensor.name);
}

Status Operation::read_integers(const Tensor& tensor, const char* role, Integers* integers) {
  TARN_TRY(require_known_integers(tensor, role));
  if (tensor.shape.count() > 2 * kMaxRank) {
    return fail(Code::kInvalidModel, "the % can't have % values", role, tensor.shape.count());
  }
  integers->size = tensor.shape.count();
  for (int32_t i = 0; i < integers->size; ++i) {
    const int64_t value = load_integer(tensor.values, i, size_of(tensor.type));
    integers->values[i] = static_cast<int32_t>(clamp<int64_t>(value, INT32_MIN, INT32_MAX));
  }
  return {};
}

Status Operation::read_shape(const Tensor& tensor, const char* role, Shape* shape) {
  Integers dims;
  TARN_TRY(read_integers(tensor, role, &dims));
  if (dims.size > kMaxRank) {
    return fail(Code::kUnsupported, "the % has rank %, and the limit is %", role, dims.size,
                kMaxRank);
  }
  for (shape->rank = 0; shape->rank < dims.size; ++shape->rank) {
    const int32_t dim = shape->dims[shape->rank] = dims[shape->rank];
    if (dim < 0) return fail(Code::kInvalidModel, "the % has the negative value %", role, dim);
  }
  return {};
}

Status Operation::read_axis(const Tensor& tensor, int32_t rank, int32_t* axis) {
  Integers axes;
  TARN_TRY(read_integers(tensor, "axis", &axes));
  if (axes.size != 1) return fail(Code::kInvalidModel, "it takes one axis, but has %", axes.size);
  return resolve_axis(axes[0], rank, axis);
}

Status Operation::resolve_axis(int32_t stored_axis, int32_t rank, int32_t* axis) {
  *axis = stored_axis < 0 ? stored_axis + rank : stored_axis;
  if (*axis >= 0 && *axis < rank) return {};
  return fail(Code::kInvalidModel, "the axis % is out of range for rank %", stored_axis, rank);
}

void* Operation::begin_step(const Kernel* kernel, int32_t params_bytes, const Tensor& first,
                            const Tensor& second) {
  uint8_t* const params = graph.workspace().params_slot;
  operands_[0] = Operand(first);
  operands_[1] = Operand(second);
  step_ = {kernel, params, params_bytes, operands_};
  return params;
}

uint8_t* Operation::emit_folded() {
  uint8_t* const values = graph.make_folded(&output);
  emit_alias(output);
  return values;
}

void Operation::emit_further_output() {
  graph.add_output(&output);
  emit_alias(output);
}

bool Operation::can_fold(const Tensor& result) const {
  if (!folds_ || result.bytes() > kMaxFoldedBytes) return false;
  const Layout layout = step_.kernel->layout(step_.params);
  if (layout.takes_addresses()) return false;
  for (int32_t i = 0; i < layout.input_count; ++i) {
    if (step_.inputs[i].values == nullptr) return false;
  }
  return true;
}

Status Operation::finish_step(Tensor* result) {
  if (result != &output) TARN_TRY(require_fit(result->shape, result->type));
  if (step_.kernel == nullptr) {
    const Operand& same = step_.inputs[0];
    const bool constant = !same.source.is_value() && !same.is_folded;
    result->source = same.source;
    result->data = constant ? model + same.source.constant_offset() : nullptr;
    result->values = same.values;
    result->packing = same.packing;
    return {};
  }
  if (kHasConstantFolding && can_fold(*result)) return graph.evaluate(step_, result);
  graph.add_step(step_, result);
  return {};
}

Status Operation::peek_output(int32_t index, Tensor* tensor) {
  const bool may_be_zeros = inputs[0].has_zero_scale() || inputs[1].has_zero_scale() ||
                            stored.code == static_cast<int32_t>(Builtin::kZerosLike);
  return as_status(graph.read_unwritten(stored.outputs[index], may_be_zeros, tensor, why));
}

// An operator that writes a constant to a variable only gives it its initial contents.
Status Operation::assign_output() {
  if (graph.follows_failure) return {};
  Tensor value = output;
  value.is_variable = false;
  output.packing = Packing::kNone;
  const int32_t variable = find_variable(
      graph,
      {VariableKey::Owner::kTensor, graph.calls.frame().subgraph, stored.outputs[output_index_]});
  TARN_TRY(as_status(use_variable(graph, variable, &output, why)));
  if (set_initial_contents(graph, variable, value)) return {};
  graph.unpack(&value);
  append_to(graph, output, value);
  return {};
}

Status Operation::finish_output() {
  if (step_.params == nullptr) emit_alias(inputs[0]);
  TARN_TRY(finish_step(&output));
  if (kHasState && output.is_variable) return assign_output();
  graph.define(stored.outputs[output_index_], output, shape_changed_);
  return {};
}

Status Operation::next_output() {
  TARN_TRY(finish_output());
  ++output_index_;
  output = {};
  shape_changed_ = false;
  return read_output();
}

}  // namespace tarn
