#include "tarn/compiler/operators/open_slices.h"

#include "tarn/compiler/operators/layout.h"
#include "tarn/compiler/operators/state.h"
#include "tarn/compiler/operators/unary.h"

namespace tarn {
namespace {

using Progress = TensorState::Progress;

enum : int32_t { kRows, kStart, kSize };   // A slice's inputs.
enum : int32_t { kBefore, kRow, kAfter };  // The concatenation's.

bool is_three_way(const StoredOperator& op, Builtin code) {
  return op.code == static_cast<int32_t>(code) && op.inputs.size == 3 && op.outputs.size == 1;
}

// Whether one of the next operators joins this slice, at an end that suits what is open about it.
bool is_open_slice(GraphBuilder& graph, const StoredOperator& slice) {
  constexpr int32_t kFarthest = 64;
  const bool has_open_size = graph.is_computed_at_run_time(slice.inputs[kSize]);
  if (!has_open_size && !graph.is_computed_at_run_time(slice.inputs[kStart])) return false;
  const int32_t here = graph.calls.frame().next_operator;
  const int32_t end = min(here + kFarthest, graph.model().operator_count());
  for (int32_t index = here + 1; index < end; ++index) {
    StoredOperator join;
    if (graph.model().peek_operator(index, &join) && is_three_way(join, Builtin::kConcatenation) &&
        join.inputs[has_open_size ? kBefore : kAfter] == slice.outputs[0]) {
      return has_open_size || graph.progress(join.inputs[kBefore]) == Progress::kOpenSlice;
    }
  }
  return false;
}

Status defer_slice(Operation& op) {
  TARN_TRY(op.read_output());
  op.graph.mark_open_slice(op.stored.outputs[0]);
  op.chooser.set_method("part of an update");
  return {};
}

Status read_tensor(Operation& op, int32_t index, Tensor* tensor) {
  const Code code = op.graph.read(index, tensor, op.why);
  if (code == Code::kOk) op.unpack(tensor);
  return as_status(code);
}

// Whether a list of integers is `wanted` on the axis, and elsewhere that or the size in `shape`.
Status has_values(Operation& op, int32_t index, int32_t wanted, const Shape& shape, int32_t axis,
                  bool* matches) {
  Tensor tensor;
  Integers values;
  TARN_TRY(read_tensor(op, index, &tensor));
  TARN_TRY(op.read_integers(tensor, "slice's bounds", &values));
  *matches = *matches && values.size == shape.rank;
  for (int32_t i = 0; i < values.size && *matches; ++i) {
    *matches = values[i] == wanted || (wanted == -1 && i != axis && values[i] == shape[i]);
  }
  return {};
}

Status join_open_slices(Operation& op) {
  enum : int32_t { kAxis, kActivation };
  constexpr Status kOtherForm{
      Code::kUnsupported,
      "it joins a slice whose size arrives at run time, which is supported only where the slices "
      "before and after a row are joined around a new one"};
  if (op.graph.progress(op.stored.inputs[kAfter]) != Progress::kOpenSlice) return kOtherForm;
  const StoredOperator before = op.graph.open_slice(op.stored.inputs[kBefore]);
  const StoredOperator after = op.graph.open_slice(op.stored.inputs[kAfter]);
  auto& [rows, row, size_before, start_after] = op.inputs;
  TARN_TRY(read_tensor(op, before.inputs[kRows], &rows));
  TARN_TRY(op.read_input(kRow, &row));
  TARN_TRY(read_tensor(op, before.inputs[kSize], &size_before));
  TARN_TRY(read_tensor(op, after.inputs[kStart], &start_after));
  TARN_TRY(op.read_output());

  const Shape& shape = rows.shape;
  int32_t axis = 0;
  TARN_TRY(op.resolve_axis(op.options.scalar<int32_t>(kAxis), shape.rank, &axis));
  Shape others = row.shape;
  others.dims[axis] = shape[axis];
  bool matches = before.inputs[kRows] == after.inputs[kRows] && row.type == rows.type &&
                 others == shape && row.shape[axis] <= shape[axis] && row.shape.count() > 0 &&
                 ops::is_index_list(size_before, shape.rank) &&
                 ops::is_index_list(start_after, shape.rank) &&
                 op.options.scalar<uint8_t>(kActivation) == 0;
  TARN_TRY(has_values(op, before.inputs[kStart], 0, shape, axis, &matches));
  TARN_TRY(has_values(op, after.inputs[kSize], -1, shape, axis, &matches));
  if (!matches) return kOtherForm;

  TARN_TRY(op.require_output_type(rows.type));
  TARN_TRY(op.set_output_shape(shape));
  TARN_TRY(ops::match_output_quantization(op, &rows));
  TARN_TRY(ops::match_output_quantization(op, &row));
  const Operand bounds[] = {Operand(size_before), Operand(start_after)};
  ops::emit_update(op, row, bounds, axis, &rows);
  return op.finish_output();
}

constexpr uint8_t kConcatenationOptions = 10;
constexpr Operator kOpenSlice{Builtin::kSlice, 0, false, 3, 3, defer_slice, Operator::kOwnOperands};
constexpr Operator kJoin{Builtin::kConcatenation, kConcatenationOptions, false, 3, 3,
                         join_open_slices,        Operator::kOwnOperands};

}  // namespace

const Operator* find_open_slice_operator(GraphBuilder& graph, const StoredOperator& stored) {
  if (is_three_way(stored, Builtin::kSlice) && is_open_slice(graph, stored)) return &kOpenSlice;
  const bool joins = is_three_way(stored, Builtin::kConcatenation) &&
                     graph.progress(stored.inputs[kBefore]) == Progress::kOpenSlice;
  return joins ? &kJoin : nullptr;
}

}  // namespace tarn
