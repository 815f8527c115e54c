// CONCATENATION and PACK.
#include "tarn/compiler/operators/layout.h"
#include "tarn/compiler/operators/unary.h"
#include "tarn/kernels/movement/join.h"

namespace tarn::ops {
namespace {

// With `new_axis`, the input gains an axis of size 1 at `axis`.
Status read_piece(Operation& op, int32_t index, int32_t axis, bool new_axis, bool keep_packed,
                  Tensor* piece) {
  TARN_TRY(op.read_input(index, piece, keep_packed));
  if (piece->type != op.output.type) {
    return op.fail(Code::kInvalidModel, "input % has the type %, but the output has %", index,
                   piece->type, op.output.type);
  }
  if (!new_axis) return {};
  Shape& shape = piece->shape;
  TARN_TRY(append_axis(op, &shape, 1));
  for (int32_t i = shape.rank - 1; i > axis; --i) swap(shape.dims[i], shape.dims[i - 1]);
  return {};
}

Status set_joined_shape(Operation& op, int32_t axis, bool new_axis) {
  Shape first;
  int64_t size = 0;
  for (int32_t i = 0; i < op.input_count; ++i) {
    Tensor piece;
    TARN_TRY(read_piece(op, i, axis, new_axis, true, &piece));
    if (i == 0) first = piece.shape;
    Shape others = piece.shape;
    others.dims[axis] = first[axis];
    if (others != first) {
      return op.fail(Code::kInvalidModel, "the shapes % and % can't be joined along axis %", first,
                     piece.shape, axis);
    }
    size += piece.shape[axis];
  }
  first.dims[axis] = static_cast<int32_t>(min<int64_t>(size, INT32_MAX));
  return op.set_output_shape(first);
}

Status join(Operation& op, int32_t stored_axis, bool new_axis) {
  int32_t axis = 0;
  TARN_TRY(op.resolve_axis(stored_axis, min(op.inputs[0].shape.rank + (new_axis ? 1 : 0), kMaxRank),
                           &axis));
  TARN_TRY(set_joined_shape(op, axis, new_axis));
  const Shape& shape = op.output.shape;
  op.chooser.set_method("no copy");
  if (shape.count() == 0) return {};

  const int32_t groups = count_between(shape, 0, axis);
  const int32_t all_rows = op.extent_of(shape).rows;
  const int32_t rows = groups % all_rows == 0 ? all_rows : 1;
  const int32_t width = shape.count() / groups;
  Tensor so_far;
  int32_t joined = 0;
  int32_t filled = 0;
  for (int32_t i = 0; i < op.input_count; ++i) {
    Tensor piece;
    TARN_TRY(read_piece(op, i, axis, new_axis, false, &piece));
    if (piece.shape.count() == 0) continue;
    if (!new_axis) TARN_TRY(match_output_quantization(op, &piece));
    const Range span{filled, filled + piece.shape.count() / groups};
    filled = span.end;
    if (joined++ == 0) {
      so_far = piece;
      continue;
    }
    const bool continues = joined > 2;
    op.emit<JoinParams>(kJoinKernel, so_far, piece) = {
        rows, groups / rows, width, {{0, continues ? width : span.begin}, span}, continues};
    so_far.shape = shape;
    TARN_TRY(op.finish_step(&so_far));
    op.chooser.set_method("joined in place");
  }
  op.emit_alias(so_far);
  return {};
}

}  // namespace

Status concatenation(Operation& op) {
  enum : int32_t { kAxis, kActivation };
  if (op.options.scalar<uint8_t>(kActivation) != 0) {
    return op.fail(Code::kUnsupported, "a fused activation is not supported here");
  }
  return join(op, op.options.scalar<int32_t>(kAxis), false);
}

Status pack(Operation& op) {
  enum : int32_t { kCount, kAxis };
  return join(op, op.options.scalar<int32_t>(kAxis), true);
}

}  // namespace tarn::ops
