// The reductions, and ARG_MAX and ARG_MIN.
#include "tarn/compiler/operators/pooling.h"
#include "tarn/kernels/pooling/fed_axes.h"

namespace tarn::ops {
namespace {

Status check_axes_type(Operation& op) {
  const Type type = op.inputs[1].type;
  if (type == Type::kInt32 || type == Type::kInt64) return {};
  return op.fail(Code::kInvalidModel, "the axes have the type %, but must be int32 or int64", type);
}

bool axes_are_fed(const Operation& op) {
  return op.inputs[1].values == nullptr && op.inputs[1].shape.count() > 0;
}

// Reads constant axes, and sets the output's shape by them.
Status apply_axes(Operation& op, bool keep_dims, int32_t* mask) {
  const Shape& shape = op.inputs[0].shape;
  const Tensor& axes = op.inputs[1];
  *mask = read_axes(axes.values, axes.shape.count(), size_of(axes.type)).mask(shape.rank);
  if (*mask < 0) {
    return op.fail(Code::kInvalidModel, "an axis is out of range for the input's shape %", shape);
  }
  return op.set_output_shape(reduced_shape(shape, *mask, keep_dims));
}

// Finds some axes that give the stored output's shape. All such axes give the same reduction
// extent.
Status find_possible_axes(Operation& op, bool keep_dims, int32_t* mask) {
  const Shape& shape = op.inputs[0].shape;
  for (*mask = 0; *mask < 1 << shape.rank; ++*mask) {
    if (reduced_shape(shape, *mask, keep_dims) == op.output.shape) return {};
  }
  return op.fail(Code::kInvalidModel, "no axes can reduce the shape % to the output's shape %",
                 shape, op.output.shape);
}

// Emits one kernel for constant axes and another for fed ones, and gives their common part.
template <class Params>
Status emit_for_axes(Operation& op, bool keep_dims, const Kernel& constant, const Kernel& fed,
                     int32_t* mask, Params** params) {
  TARN_TRY(check_axes_type(op));
  if (!axes_are_fed(op)) {
    *params = &op.emit<Params>(constant);
    return apply_axes(op, keep_dims, mask);
  }
  auto& with_axes = op.emit<WithFedAxes<Params>>(fed);
  with_axes.fed = {op.inputs[0].shape, op.output.shape, op.inputs[1].shape.count(), keep_dims};
  *params = &with_axes.params;
  return find_possible_axes(op, keep_dims, mask);
}

}  // namespace

Status reduce(Operation& op, Reduction kind) {
  enum : int32_t { kKeepDims };
  const StoredTensor& input = op.inputs[0];
  ReducerSpec spec{reducer_of(kind), input.type, {}, {}};
  TARN_TRY(op.require_output_type(input.type));
  TARN_TRY(op.read_quantization(input, false, &spec.input));
  TARN_TRY(op.read_quantization(op.output, false, &spec.output));

  int32_t axes = 0;
  ReduceParams* params = nullptr;
  const bool keep_dims = op.options.scalar<uint8_t>(kKeepDims) != 0;
  TARN_TRY(emit_for_axes(op, keep_dims, kReduceKernel, kFedReduceKernel, &axes, &params));
  ReduceMicroKernels micro_kernels;
  TARN_TRY(prepare_reduce(spec, ReduceShape(input.shape, axes), op.scratch_for_rows(), op.chooser,
                          params, &micro_kernels));
  op.set_micro_kernels(micro_kernels);
  return {};
}

Status arg_extreme(Operation& op, Extreme kind) {
  const StoredTensor& input = op.inputs[0];
  if (op.inputs[1].shape.count() != 1) {
    return op.fail(Code::kInvalidModel, "it takes one axis, but has %", op.inputs[1].shape.count());
  }
  Quantization one_for_all;  // Stored values are only in order if they share a scale.
  TARN_TRY(op.read_quantization(input, false, &one_for_all));

  int32_t axes = 0;
  SearchParams* params = nullptr;
  TARN_TRY(emit_for_axes(op, false, kSearchKernel, kFedSearchKernel, &axes, &params));
  TARN_TRY(place_search(input.shape, axes, &params->input));
  const SearchLoop* micro_kernel = nullptr;
  TARN_TRY(prepare_search(kind, input.type, op.output.type, op.chooser, &micro_kernel));
  op.set_micro_kernels(micro_kernel);
  return {};
}

}  // namespace tarn::ops
