// SEGMENT_SUM, and the unsorted segment reductions.
#include "tarn/kernels/pooling/segments.h"

#include "tarn/compiler/operators/layout.h"
#include "tarn/compiler/operators/pooling.h"

namespace tarn::ops {
namespace {

Status check_ids(Operation& op, int32_t fewest_axes, int32_t most_axes) {
  const Shape& shape = op.inputs[0].shape;
  const Tensor& ids = op.inputs[1];
  const int32_t axes = ids.shape.rank;
  bool fits = ids.type == Type::kInt32 && axes >= fewest_axes && axes <= min(most_axes, shape.rank);
  for (int32_t axis = 0; axis < axes && fits; ++axis) fits = ids.shape[axis] == shape[axis];
  if (fits) return {};
  return op.fail(Code::kInvalidModel,
                 "the segment ids are % %, but must be int32, in the shape that % starts with",
                 ids.type, ids.shape, shape);
}

// For a number that arrives at run time, the model must fix the output's shape.
Status read_stored_count(Operation& op, int32_t* segments) {
  if (op.output.shape.rank == 0 || (op.output.free_axes & 1) != 0) {
    return op.fail(
        Code::kUnsupported,
        "the number of segments must be known at load, but depends on the model's input values");
  }
  *segments = op.output.shape[0];
  return {};
}

Status emit_segments(Operation& op, Reduction kind, int32_t segments, bool is_sorted) {
  const Tensor& input = op.inputs[0];
  const Tensor& ids = op.inputs[1];
  TARN_TRY(op.require_output_type(input.type));
  Shape shape;
  TARN_TRY(append_axis(op, &shape, segments));
  for (int32_t axis = ids.shape.rank; axis < input.shape.rank; ++axis) {
    TARN_TRY(append_axis(op, &shape, input.shape[axis]));
  }
  TARN_TRY(op.set_output_shape(shape));
  auto& p = op.emit<SegmentsParams>(kSegmentsKernel) = {
      ids.shape.count(), segments, stride_of(shape, 0), {}, is_sorted};
  const FoldLoops* micro_kernel = nullptr;
  TARN_TRY(prepare_segments(kind, input.type, op.chooser, &p, &micro_kernel));
  op.set_micro_kernels(micro_kernel);
  return ids.values != nullptr ? check_segment_ids(p, ids.values) : Status{};
}

}  // namespace

Status segment_sum(Operation& op) {
  TARN_TRY(check_ids(op, 1, 1));
  const Tensor& ids = op.inputs[1];
  int32_t segments = 0;
  if (ids.values == nullptr) {
    TARN_TRY(read_stored_count(op, &segments));
  } else if (ids.shape[0] != 0) {
    segments = clamp(load<int32_t>(ids.values, ids.shape[0] - 1), int32_t{0}, kMaxBytes) + 1;
  }
  return emit_segments(op, Reduction::kSum, segments, true);
}

Status reduce_unsorted_segments(Operation& op, Reduction kind) {
  TARN_TRY(check_ids(op, 0, kMaxRank));
  Shape count;
  if (op.inputs[2].values == nullptr) {
    count.rank = 1;
    TARN_TRY(read_stored_count(op, count.dims));
    TARN_TRY(expect_dims(op, op.inputs[2], "number of segments", count));
  } else {
    TARN_TRY(op.read_shape(op.inputs[2], "number of segments", &count));
  }
  if (count.rank != 1)
    return op.fail(Code::kInvalidModel, "the number of segments must be one value");
  return emit_segments(op, kind, count[0], false);
}

}  // namespace tarn::ops
