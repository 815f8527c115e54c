#include "tarn/compiler/operators/layout.h"

#include "tarn/kernels/movement/fed_shape.h"

namespace tarn::ops {

Status append_axis(Operation& op, Shape* shape, int64_t size) {
  if (shape->rank == kMaxRank) {
    return op.fail(Code::kUnsupported, "the output's rank would pass the limit of %", kMaxRank);
  }
  shape->dims[shape->rank++] = static_cast<int32_t>(clamp<int64_t>(size, -1, INT32_MAX));
  if (shape->count() >= 0) return {};
  return op.fail(size < 0 ? Code::kInvalidModel : Code::kUnsupported,
                 "the output's axis % would have the size %, which is %", shape->rank - 1, size,
                 size < 0 ? "negative" : "too large: the limit is 1 GiB");
}

Status expect_dims(Operation& op, const Tensor& tensor, const char* role, const Shape& sizes) {
  if (!is_index_list(tensor, sizes.rank)) {
    return op.fail(Code::kInvalidModel, "the % must be % int32 or int64, but is % %", role,
                   sizes.rank, tensor.type, tensor.shape);
  }
  op.emit<Shape>(kFedShapeKernel, tensor, tensor) = sizes;
  Tensor unread;
  unread.type = Type::kUint8;
  return op.finish_step(&unread);
}

Status read_output_dims(Operation& op, const Tensor& tensor, const char* role, Range axes,
                        Shape* sizes) {
  const Tensor& output = op.output;
  const bool is_fixed = axes.end <= output.shape.rank && tensor.shape.count() == axes.size() &&
                        (output.free_axes >> axes.begin & ((1 << axes.size()) - 1)) == 0;
  if (tensor.values != nullptr || !is_fixed) return op.read_shape(tensor, role, sizes);
  for (*sizes = {}; sizes->rank < axes.size(); ++sizes->rank) {
    sizes->dims[sizes->rank] = output.shape[axes.begin + sizes->rank];
  }
  return expect_dims(op, tensor, role, *sizes);
}

Status emit_copy(Operation& op, const Tensor& input, const CopyPattern& pattern,
                 const Shape& result, const Tensor* value) {
  if (result.count() != 0 && pattern.first == 0 && is_one_run(pattern, input.shape.count())) {
    op.chooser.set_method("no copy");
    op.emit_alias(input);
    return {};
  }
  auto& p = op.emit<CopyParams>(kCopyKernel, input, value != nullptr ? *value : input);
  TARN_TRY(prepare_copy(pattern, op.extent_of(input.shape), op.extent_of(result), &p));
  op.keep_params_bytes(p.used_bytes());
  op.chooser.set_method("strided copy");
  if (value == nullptr) {
    // The low bytes come first, so this serves every quantised type.
    if (is_quantized(input.type)) store(p.value, 0, op.output.quantization().zero_point);
  } else if (value->values != nullptr) {
    memcpy(p.value, value->values, size_of(value->type));
  } else {
    p.second = CopyParams::Second::kValue;
  }
  return {};
}

Status emit_transpose(Operation& op, const Tensor& input, const int32_t* order, Shape* result) {
  CopyPattern pattern;
  Shape shape = input.shape;
  for (int32_t axis = 0; axis < shape.rank; ++axis) {
    shape.dims[axis] = input.shape[order[axis]];
    pattern.add(shape[axis], stride_of(input.shape, order[axis]));
  }
  TARN_TRY(emit_copy(op, input, pattern, shape));
  *result = shape;
  return {};
}

}  // namespace tarn::ops
