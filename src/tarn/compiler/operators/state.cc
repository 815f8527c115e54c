// Resource variables, CIRCULAR_BUFFER and DYNAMIC_UPDATE_SLICE.
#include "tarn/compiler/operators/state.h"

#include "tarn/compiler/operators/layout.h"
#include "tarn/compiler/operators/named_options.h"
#include "tarn/compiler/variables.h"
#include "tarn/kernels/movement/update_slice.h"

namespace tarn::ops {
namespace {

// Gives the index of the variable that the first input names.
Status read_handle(Operation& op, int32_t* variable) {
  Tensor& handle = op.inputs[0];
  TARN_TRY(op.read_handle_or_input(0, &handle));
  // A handle that failed names nothing. That failure has been reported.
  if (op.graph.follows_failure) return as_status(Code::kInvalidModel);
  *variable = handle.source.index();
  if (handle.is_handle) return {};
  return op.fail(Code::kInvalidModel, "'%' must be a variable's handle", handle.name);
}

// Without options, TFLM tells its two published models' layers apart by their shapes.
int32_t guess_period(Operation& op, const Shape& shape) {
  const bool is_fifth = ++op.graph.guessed_periods == 5 && shape[2] == 2 && shape[3] == 96;
  if (shape[1] != 5 && shape[1] != 13 && shape[1] != 25 && !is_fifth) return 2;
  op.graph.guessed_periods = 0;
  return 1;
}

// Ends all but one in every `period` inferences here.
Status emit_stride(Operation& op, int32_t period) {
  Tensor counter;
  counter.type = Type::kInt32;
  TARN_TRY(use_own_state(op, &counter));
  Tensor is_due;
  is_due.type = Type::kBool;
  const Operand input(counter);
  op.graph.add_step({&kCountdownKernel, &period, sizeof period, &input}, &is_due);
  add_control(op.graph, Control::kReturnUnless, &is_due);
  op.graph.first_skippable_value = min(op.graph.first_skippable_value, op.graph.value_count());
  return {};
}

}  // namespace

Status use_own_state(Operation& op, Tensor* state, int32_t number) {
  using Owner = VariableKey::Owner;
  TARN_TRY(op.require_fit(state->shape, state->type));
  const CallStack::Frame& frame = op.graph.calls.frame();
  const Owner owner = number == 0 ? Owner::kOperator : Owner::kOperatorsSecond;
  const int32_t variable = find_variable(op.graph, {owner, frame.subgraph, frame.next_operator});
  return as_status(use_variable(op.graph, variable, state, op.why));
}

Status variable_handle(Operation& op) {
  enum : int32_t { kContainer, kName };
  if (max(op.options.vector<char>(kContainer).size, op.options.vector<char>(kName).size) >
      VariableKey::kMaxNameBytes) {
    return op.fail(Code::kUnsupported, "the variable's name is too long: the limit is % bytes",
                   VariableKey::kMaxNameBytes);
  }
  Tensor handle;
  handle.is_handle = true;
  const int32_t variable =
      find_variable(op.graph, {op.options.string(kContainer), op.options.string(kName)});
  if (variable < 0) return as_status(Code::kArenaTooSmall);
  handle.source = Source::value(variable);
  return as_status(op.graph.pass(handle, op.stored.outputs[0], op.why));
}

Status read_variable(Operation& op) {
  int32_t variable = 0;
  TARN_TRY(read_handle(op, &variable));
  TARN_TRY(op.read_output());
  Tensor contents = op.output;
  TARN_TRY(as_status(use_variable(op.graph, variable, &contents, op.why)));
  take_snapshot(op.graph, &contents);
  op.emit_alias(contents);
  op.chooser.set_method("variable");
  return op.finish_output();
}

Status assign_variable(Operation& op) {
  GraphBuilder& graph = op.graph;
  int32_t variable = 0;
  TARN_TRY(read_handle(op, &variable));
  Tensor& value = op.inputs[1];
  TARN_TRY(op.read_input(1, &value, true));
  if (graph.follows_failure) return {};
  Tensor target = value;
  target.packing = Packing::kNone;
  TARN_TRY(as_status(use_variable(graph, variable, &target, op.why)));
  // Once a step has run, a later constant must come after it.
  const bool is_first = graph.step_count() == graph.first_initial_step;
  op.chooser.set_method("set at load");
  if (is_first && set_initial_contents(graph, variable, value)) return {};
  op.unpack(&value);
  append_to(graph, target, value);
  op.chooser.set_method("variable");
  return {};
}

Status circular_buffer(Operation& op) {
  Tensor& input = op.inputs[0];
  TARN_TRY(op.read_input(0, &input));
  TARN_TRY(op.read_output());
  TARN_TRY(op.require_output_type(input.type));
  const Shape& shape = op.output.shape;
  if (shape.rank != 4 || shape[1] == 0 || input.shape != Shape{shape[0], 1, shape[2], shape[3]}) {
    return op.fail(Code::kInvalidModel, "the input's shape % must be that of one row of %",
                   input.shape, shape);
  }
  if (shape[0] != 1) return op.fail(Code::kUnsupported, "it takes one batch, not %", shape[0]);
  NamedOptions options(op);
  int32_t period = options.integer_or("cycles_max", 0);
  TARN_TRY(options.status());
  if (period <= 0) period = guess_period(op, shape);

  // The output holds the history, whether or not the file calls it a variable.
  const int32_t index = op.stored.outputs[0];
  Tensor history = op.output;
  TARN_TRY(as_status(op.graph.use_as_variable(index, &history, op.why)));
  append_to(op.graph, history, input);
  if (!history.is_variable) {
    take_snapshot(op.graph, &history);
    op.graph.define(index, history, false);
  }
  op.chooser.set_method("variable");
  return period == 1 ? Status{} : emit_stride(op, period);
}

void emit_update(Operation& op, const Tensor& box, const Operand* start, int32_t joined_axis,
                 Tensor* tensor) {
  const UpdateStartParams params{{tensor->shape, box.shape}, joined_axis};
  Tensor position;
  position.type = Type::kInt32;
  op.graph.add_step({&kUpdateStartKernel, &params, sizeof params, start}, &position);
  take_snapshot(op.graph, tensor);
  const Operand inputs[] = {Operand(box), Operand(position), Operand(*tensor)};
  op.graph.add_step_without_output(
      {&kUpdateSliceKernel, &params.shapes, sizeof params.shapes, inputs});
  op.emit_alias(*tensor);
  op.chooser.set_method("updated in place");
}

Status dynamic_update_slice(Operation& op) {
  Tensor& tensor = op.inputs[0];
  const Tensor& box = op.inputs[1];
  const Tensor& start = op.inputs[2];
  const int32_t rank = tensor.shape.rank;
  bool fits = box.type == tensor.type && box.shape.rank == rank;
  for (int32_t axis = 0; axis < rank && fits; ++axis) fits = box.shape[axis] <= tensor.shape[axis];
  if (!fits) {
    return op.fail(Code::kInvalidModel, "the update, % %, doesn't fit in the input, % %", box.type,
                   box.shape, tensor.type, tensor.shape);
  }
  if (!is_index_list(start, rank)) {
    return op.fail(Code::kInvalidModel, "the start must be % integers", rank);
  }
  TARN_TRY(op.require_output_type(tensor.type));
  TARN_TRY(op.set_output_shape(tensor.shape));
  const Operand operand(start);
  if (box.shape.count() > 0) emit_update(op, box, &operand, UpdateStartParams::kNoAxis, &tensor);
  return {};
}

}  // namespace tarn::ops
