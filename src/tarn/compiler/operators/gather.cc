// GATHER, GATHER_ND and EMBEDDING_LOOKUP.
#include "tarn/kernels/movement/gather.h"

#include "tarn/compiler/operators/layout.h"

namespace tarn::ops {
namespace {

// Which of the table's axes are indexed, and what the indices' axes mean.
struct Indexing {
  int32_t batch_axes;  // At the start of both.
  Range indexed;
  int32_t pick_axes_end;  // Any axis of the indices after this one runs over the indexed axes.
};

Status append_axes(Operation& op, Shape* shape, const Shape& from, Range axes) {
  for (int32_t axis = axes.begin; axis < axes.end; ++axis) {
    TARN_TRY(append_axis(op, shape, from[axis]));
  }
  return {};
}

Status read_scales(Operation& op, const Tensor& table, GatherParams* p) {
  const int32_t count = table.scales.size;
  bool valid =
      count == 1 || (count == table.shape[0] && count > 0 && table.quantized_dimension == 0);
  for (int32_t i = 0; i < table.zero_points.size; ++i) valid = valid && table.zero_points[i] == 0;
  if (!valid) {
    return op.fail(Code::kUnsupported,
                   "the table must have the zero point 0, and one scale or one for each row");
  }
  p->scales = op.keep_constant(table.scales.data, count * kBytes<float>);
  p->scale_count = count;
  return {};
}

Status emit_gather(Operation& op, Tensor& table, const Tensor& indices, const Indexing& how,
                   bool dequantizes = false) {
  if (indices.type != Type::kInt16 && indices.type != Type::kInt32 &&
      indices.type != Type::kInt64) {
    return op.fail(Code::kInvalidModel, "the indices have the type %, but must be integers",
                   indices.type);
  }
  if (!dequantizes) TARN_TRY(op.require_output_type(table.type));
  const Range pick_axes{how.batch_axes, how.pick_axes_end};
  Shape shape;
  TARN_TRY(append_axes(op, &shape, table.shape, {0, how.indexed.begin}));
  TARN_TRY(append_axes(op, &shape, indices.shape, pick_axes));
  TARN_TRY(append_axes(op, &shape, table.shape, {how.indexed.end, table.shape.rank}));
  TARN_TRY(op.set_output_shape(shape));

  GatherParams p{count_between(table.shape, 0, how.batch_axes),
                 count_between(table.shape, how.batch_axes, how.indexed.begin),
                 count_between(indices.shape, pick_axes.begin, pick_axes.end),
                 count_between(table.shape, how.indexed.end, table.shape.rank),
                 {},
                 0,
                 0};
  TARN_TRY(append_axes(op, &p.indexed, table.shape, how.indexed));
  if (dequantizes) TARN_TRY(read_scales(op, table, &p));
  if (indices.values != nullptr) TARN_TRY(check_indices(p, indices.values, size_of(indices.type)));
  op.chooser.set_method("checked copy");

  // Of a float16 table, only the slices that are picked get widened.
  if (table.packing != Packing::kFloat16) {
    op.unpack(&table);
    op.emit<GatherParams>(kGatherKernel, table, indices) = p;
    return {};
  }
  Tensor picked = table;
  picked.type = Type::kInt16;
  op.emit<GatherParams>(kGatherKernel, picked, indices) = p;
  picked.shape = shape;
  TARN_TRY(op.finish_step(&picked));
  picked.type = Type::kFloat32;
  picked.packing = Packing::kFloat16;
  op.unpack(&picked);
  op.emit_alias(picked);
  return {};
}

}  // namespace

Status gather(Operation& op) {
  enum : int32_t { kAxis, kBatchAxes };
  Tensor& table = op.inputs[0];
  const Tensor& indices = op.inputs[1];
  int32_t axis = 0;
  TARN_TRY(op.resolve_axis(op.options.scalar<int32_t>(kAxis), table.shape.rank, &axis));
  auto batch_axes = op.options.scalar<int32_t>(kBatchAxes);
  if (batch_axes < 0) batch_axes += indices.shape.rank;
  bool valid = batch_axes >= 0 && batch_axes <= min(axis, indices.shape.rank);
  for (int32_t i = 0; i < batch_axes && valid; ++i) valid = table.shape[i] == indices.shape[i];
  if (!valid) {
    return op.fail(Code::kInvalidModel, "the shapes % and % don't share % batch axes before axis %",
                   table.shape, indices.shape, batch_axes, axis);
  }
  return emit_gather(op, table, indices, {batch_axes, {axis, axis + 1}, indices.shape.rank});
}

Status emit_gather_along_last_axis(Operation& op, Tensor& table, const Tensor& indices) {
  const int32_t last = table.shape.rank - 1;
  return emit_gather(op, table, indices, {last, {last, last + 1}, last + 1});
}

Status gather_nd(Operation& op) {
  Tensor& table = op.inputs[0];
  const Shape& indices = op.inputs[1].shape;
  if (indices.rank == 0 || indices[indices.rank - 1] > table.shape.rank) {
    return op.fail(Code::kInvalidModel, "indices of shape % can't point into the shape %", indices,
                   table.shape);
  }
  return emit_gather(op, table, op.inputs[1],
                     {0, {0, indices[indices.rank - 1]}, indices.rank - 1});
}

Status embedding_lookup(Operation& op) {
  const Tensor& indices = op.inputs[0];
  Tensor& table = op.inputs[1];
  if (indices.shape.rank != 1 || table.shape.rank < 2) {
    return op.fail(Code::kInvalidModel, "it takes a list of indices and a table, but has % and %",
                   indices.shape, table.shape);
  }
  const bool dequantizes = table.type == Type::kInt8 && op.output.type == Type::kFloat32;
  return emit_gather(op, table, indices, {0, {0, 1}, 1}, dequantizes);
}

}  // namespace tarn::ops
