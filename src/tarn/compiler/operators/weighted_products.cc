// FULLY_CONNECTED and BATCH_MATMUL.
#include "tarn/compiler/operators/layout.h"
#include "tarn/compiler/operators/unsigned_bytes.h"
#include "tarn/compiler/operators/weighted.h"
#include "tarn/compiler/operators/weighted_layer.h"
#include "tarn/kernels/convolution/batch_matmul.h"
#include "tarn/kernels/elementwise/broadcast.h"

namespace tarn::ops {
namespace {

Status prepare_rows(const Operation& op, WeightedLayer& layer, int32_t channel_axis, int32_t rows,
                    int32_t depth, bool in_place, FullyConnectedParams& p) {
  p.batches = rows;
  TARN_TRY(layer.read_requantization(channel_axis, depth, p.matmul.requantization));
  if (op.inputs[1].type == Type::kInt8)
    p.weight_zero_point = op.inputs[1].quantization().zero_point;
  constexpr int32_t kMaxOffsetChannels = 1 << 24;  // Each has a bias in the scratch.
  if (p.weight_zero_point != 0 && p.matmul.requantization.channel_count > kMaxOffsetChannels) {
    return {Code::kUnsupported, "weights with a zero point may have at most 16,777,216 outputs"};
  }
  return layer.prepare_matmul(p.matmul, rows, depth, true, in_place);
}

// Swaps the last two axes, with a step of its own.
Status transpose_matrices(Operation& op, Tensor* tensor) {
  const int32_t rank = tensor->shape.rank;
  int32_t order[kMaxRank];
  for (int32_t axis = 0; axis < rank; ++axis) order[axis] = axis;
  swap(order[rank - 2], order[rank - 1]);
  TARN_TRY(emit_transpose(op, *tensor, order, &tensor->shape));
  return op.finish_step(tensor);
}

// The axes before the matrices.
Shape batches_of(Shape shape) {
  shape.rank -= 2;
  return shape;
}

}  // namespace

Status fully_connected(Operation& op) {
  enum : int8_t { kActivation, kWeightsFormat, kKeepDims, kBiasType = 4 };
  WeightedLayer layer(op, op.inputs[0], 2, {kActivation, kBiasType, true});
  if (!has_unsigned_weights(op)) TARN_TRY(layer.check_types());
  TARN_TRY(layer.check_weights(2));
  if (op.options.scalar<uint8_t>(kWeightsFormat) != 0) {
    return op.fail(Code::kUnsupported, "shuffled weights are not supported");
  }
  Shape shape = op.inputs[0].shape;
  const Shape& weights = op.inputs[1].shape;
  const int32_t depth = weights[1];
  const int32_t count = shape.count();
  const bool keep_dims = op.options.scalar<uint8_t>(kKeepDims) != 0;
  if (count % depth != 0 || (keep_dims && (shape.rank == 0 || shape[shape.rank - 1] != depth))) {
    return op.fail(Code::kInvalidModel, "the input's shape % doesn't suit the weights' shape %",
                   shape, weights);
  }
  if (!keep_dims) shape = {count / depth, depth};
  shape.dims[shape.rank - 1] = weights[0];
  TARN_TRY(op.set_output_shape(shape));
  if (has_unsigned_weights(op)) {
    const int32_t rows = count / depth;
    return op.uint8_layers->emit_product(op, kActivation, {1, {1, 1}, {rows, rows}});
  }
  auto& p = layer.emit<FullyConnectedParams>(kFullyConnectedKernel, kStagedFullyConnectedKernel,
                                             WeightAxis::kColumns, depth);
  TARN_TRY(prepare_rows(op, layer, 0, count / depth, depth, true, p));
  return layer.finish();
}

Status batch_matmul(Operation& op) {
  enum : int32_t { kLeftTransposed, kRightTransposed };
  using Params = BatchMatmulParams;
  const Shape& left = op.inputs[0].shape;
  const Shape& right = op.inputs[1].shape;
  WeightedLayer layer(op, op.inputs[0], 2,
                      {WeightedLayer::kNoField, WeightedLayer::kNoField, true});
  TARN_TRY(layer.check_types());
  const int32_t left_swap = op.options.scalar<uint8_t>(kLeftTransposed) != 0 ? 1 : 0;
  const int32_t right_swap = op.options.scalar<uint8_t>(kRightTransposed) != 0 ? 1 : 0;
  const int32_t depth = dim_from_end(left, left_swap);
  if (left.rank < 2 || right.rank < 2 || right.count() == 0 ||
      dim_from_end(right, 1 - right_swap) != depth) {
    return op.fail(Code::kInvalidModel, "the shapes % and % can't be multiplied", left, right);
  }

  Shape shape;
  if (!Broadcast::common_shape(batches_of(left), batches_of(right), &shape)) {
    return op.fail(Code::kInvalidModel, "the batches of % and % don't broadcast", left, right);
  }
  shape.dims[shape.rank++] = dim_from_end(left, 1 - left_swap);
  shape.dims[shape.rank++] = dim_from_end(right, right_swap);
  TARN_TRY(op.set_output_shape(shape));
  if (left_swap != 0) TARN_TRY(transpose_matrices(op, &op.inputs[0]));

  // Batches that share one right matrix are just more rows.
  int32_t rows = dim_from_end(shape, 1);
  int32_t axis = 2;
  for (; axis < shape.rank && dim_from_end(right, axis) == 1; ++axis)
    rows *= dim_from_end(shape, axis);
  const int32_t channel_axis = right.rank - 1 - right_swap;
  if (axis == shape.rank && right_swap != 0) {
    auto& p = layer.emit<FullyConnectedParams>(kFullyConnectedKernel, kStagedFullyConnectedKernel,
                                               WeightAxis::kColumns, depth);
    TARN_TRY(prepare_rows(op, layer, channel_axis, rows, depth, true, p));
    return layer.finish();
  }

  auto& p = op.emit<Params>(kBatchMatmulKernel);
  for (; axis < shape.rank; ++axis, ++p.batch_rank) {
    const int32_t size = p.batch_dims[p.batch_rank] = dim_from_end(shape, axis);
    if (dim_from_end(left, axis) != size) p.broadcast[Params::kLeft] |= 1 << p.batch_rank;
    if (dim_from_end(right, axis) != size) p.broadcast[Params::kRight] |= 1 << p.batch_rank;
  }
  p.right_is_transposed = right_swap != 0;
  p.weights = layer.stored_weights();
  const bool staged = right_swap == 0 || layer.needs_staging();
  if (staged) p.weights.choose_block(right[channel_axis], depth, 4, op.budget.scratch_bytes);
  TARN_TRY(prepare_rows(op, layer, channel_axis, rows, depth, false, p.each));
  return layer.finish(staged ? "weights transposed in blocks" : nullptr);
}

}  // namespace tarn::ops
