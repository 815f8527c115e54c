#include "tarn/kernels/pooling/top_k.h"

#include "tarn/compiler/operators/checks.h"
#include "tarn/compiler/operators/layout.h"
#include "tarn/compiler/operators/pooling.h"
#include "tarn/compiler/operators/unary.h"

namespace tarn::ops {

// The indices come first, though they are the second output, and the values are gathered by them.
Status top_k(Operation& op) {
  Tensor& input = op.inputs[0];
  const Tensor& count = op.inputs[1];
  TARN_TRY(require_output_count(op, 2));
  if (count.type != Type::kInt16) TARN_TRY(op.require_known_integers(count, "count k"));
  if (count.values == nullptr || count.shape.count() != 1) {
    return op.fail(Code::kInvalidModel, "k must be one constant, but has the shape %", count.shape);
  }
  const auto k = static_cast<int32_t>(
      clamp<int64_t>(load_integer(count.values, 0, size_of(count.type)), -1, INT32_MAX));
  Quantization one_for_all;  // Stored values are only in order if they share a scale.
  TARN_TRY(op.read_quantization(input, false, &one_for_all));
  TARN_TRY(op.require_output_type(input.type));
  TARN_TRY(match_output_quantization(op, &input));

  Tensor indices;
  TARN_TRY(op.peek_output(1, &indices));
  auto& p = op.emit<TopKParams>(kTopKKernel);
  const FoldLoops* micro_kernel = nullptr;
  TARN_TRY(prepare_top_k(input.shape, input.type, k, op.chooser, &p, &micro_kernel));
  if (indices.type != Type::kInt32 && (indices.type != Type::kInt16 || p.length > INT16_MAX + 1)) {
    return op.fail(Code::kInvalidModel, "indices of type % can't point into an axis of %",
                   indices.type, p.length);
  }
  op.set_micro_kernels(micro_kernel);
  indices.shape = input.shape;
  indices.shape.dims[indices.shape.rank - 1] = k;
  TARN_TRY(op.finish_step(&indices));
  TARN_TRY(emit_gather_along_last_axis(op, input, indices));

  TARN_TRY(op.next_output());
  TARN_TRY(op.set_output_shape(indices.shape));
  op.emit_alias(indices);
  op.chooser.set_method("heap");
  return {};
}

}  // namespace tarn::ops
