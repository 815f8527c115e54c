// IF, WHILE, CALL_ONCE and STABLEHLO_COMPOSITE. Each is prepared once before its first call, and
// again after each call has been imported: CallStack::Frame::calls_made says how far it is.
#include "tarn/compiler/operators/state.h"
#include "tarn/compiler/variables.h"

namespace tarn::ops {
namespace {

// Opens the subgraph that an option names, and checks how many tensors it takes and gives.
Status open_callee(Operation& op, int32_t field, int32_t input_count, int32_t output_count) {
  const auto index = op.options.scalar<int32_t>(field);
  TARN_TRY(op.graph.calls.open(index, op.why));
  const Subgraph callee = op.graph.model().subgraph(index);
  if (callee.inputs.size == input_count && callee.outputs.size == output_count) return {};
  return op.fail(Code::kInvalidModel, "subgraph % has % inputs and % outputs, but needs % and %",
                 index, callee.inputs.size, callee.outputs.size, input_count, output_count);
}

Status pass_argument(Operation& op, int32_t index, const Tensor& argument) {
  GraphBuilder& graph = op.graph;
  graph.calls.enter();
  const Code code = graph.pass(argument, graph.model().inputs()[index], op.why);
  graph.calls.leave();
  return as_status(code);
}

// One output of the call that has just ended, as a plain tensor.
Status read_result(Operation& op, int32_t index, Tensor* result) {
  GraphBuilder& graph = op.graph;
  *result = {};
  graph.calls.enter();
  const Code code = graph.read(graph.model().outputs()[index], result, op.why);
  graph.calls.leave();
  TARN_TRY(as_status(code));
  // What failed in the callee has been reported, and has no value to go on with.
  if (graph.follows_failure) return as_status(Code::kInvalidModel);
  graph.unpack(result);
  return {};
}

// One of the operator's own outputs, once it has been defined.
Status read_own_output(Operation& op, int32_t index, Tensor* output) {
  *output = {};
  return as_status(op.graph.read_handle_or_tensor(op.stored.outputs[index], output, op.why));
}

Status assign_result(Operation& op, int32_t index, const char* whose) {
  Tensor& result = op.inputs[0];
  TARN_TRY(read_result(op, index, &result));
  TARN_TRY(read_own_output(op, index, &op.output));
  if (result.type != op.output.type || result.shape.count() != op.output.shape.count()) {
    return op.fail(Code::kUnsupported,
                   "output % is % % and then % % from %: its type and size must stay the same",
                   index, op.output.type, op.output.shape, result.type, result.shape, whose);
  }
  append_to(op.graph, op.output, result);
  return {};
}

Status add_test(Operation& op, Control control, const Tensor& condition) {
  if (condition.type != Type::kBool || condition.shape.count() != 1) {
    return op.fail(Code::kInvalidModel, "the condition must be one bool, but is % %",
                   condition.type, condition.shape);
  }
  add_control(op.graph, control, &condition);
  return {};
}

// With the operator's inputs from `first` on as the arguments.
Status call(Operation& op, int32_t field, int32_t first) {
  TARN_TRY(open_callee(op, field, op.input_count - first, op.stored.outputs.size));
  for (int32_t i = first; i < op.input_count; ++i) {
    Tensor& argument = op.inputs[0] = {};
    TARN_TRY(op.read_handle_or_input(i, &argument));
    TARN_TRY(pass_argument(op, i - first, argument));
  }
  op.graph.calls.enter();
  return {};
}

// ---- IF. The first branch defines the outputs, and the second overwrites them. ----

enum : int32_t { kThenSubgraph, kElseSubgraph };

// ---- WHILE. Its outputs hold the loop's variables from the start. ----

enum : int32_t { kConditionSubgraph, kBodySubgraph };

// What the body only hands on needs no variable, and stays a constant if it is one.
bool is_invariant(const Subgraph& body, int32_t index) {
  return body.inputs[index] == body.outputs[index];
}

Subgraph body_of(Operation& op) {
  return op.graph.model().subgraph(op.options.scalar<int32_t>(kBodySubgraph));
}

Status start_loop(Operation& op) {
  if (op.stored.outputs.size != op.input_count) {
    return op.fail(Code::kInvalidModel, "it has % inputs, but % outputs", op.input_count,
                   op.stored.outputs.size);
  }
  TARN_TRY(open_callee(op, kBodySubgraph, op.input_count, op.input_count));
  const Subgraph body = body_of(op);
  for (int32_t i = 0; i < op.input_count; ++i) {
    Tensor& first = op.inputs[0] = {};
    TARN_TRY(op.read_handle_or_input(i, &first));
    if (!is_invariant(body, i)) {
      if (first.is_handle) {
        return op.fail(Code::kUnsupported, "the handle '%' must stay the same in every turn",
                       first.name);
      }
      op.unpack(&first);
      take_snapshot(op.graph, &first);
    }
    TARN_TRY(as_status(op.graph.pass(first, op.stored.outputs[i], op.why)));
  }
  add_control(op.graph, Control::kLoop);
  // Tables that aren't kept would be filled again in every turn.
  op.cost_without_tables = INT32_MAX;
  return {};
}

Status call_with_loop_variables(Operation& op, int32_t field, int32_t output_count) {
  TARN_TRY(open_callee(op, field, op.input_count, output_count));
  const Subgraph body = body_of(op);
  for (int32_t i = 0; i < op.input_count; ++i) {
    TARN_TRY(read_own_output(op, i, &op.output));
    if (!is_invariant(body, i)) take_snapshot(op.graph, &op.output);
    TARN_TRY(pass_argument(op, i, op.output));
  }
  op.graph.calls.enter();
  return {};
}

}  // namespace

Status branch(Operation& op) {
  GraphBuilder& graph = op.graph;
  Tensor& tensor = op.inputs[0];
  switch (graph.calls.frame().calls_made) {
    case 0:
      TARN_TRY(op.read_input(0, &tensor));
      TARN_TRY(add_test(op, Control::kIf, tensor));
      return call(op, kThenSubgraph, 1);
    case 1:
      for (int32_t i = 0; i < op.stored.outputs.size; ++i) {
        TARN_TRY(read_result(op, i, &tensor));
        take_snapshot(graph, &tensor);
        TARN_TRY(as_status(graph.pass(tensor, op.stored.outputs[i], op.why)));
      }
      add_control(graph, Control::kElse);
      return call(op, kElseSubgraph, 1);
    default:
      for (int32_t i = 0; i < op.stored.outputs.size; ++i) {
        TARN_TRY(assign_result(op, i, "the other branch"));
      }
      add_control(graph, Control::kEndIf);
      op.chooser.set_method("jumps");
      return {};
  }
}

Status loop(Operation& op) {
  switch (op.graph.calls.frame().calls_made) {
    case 0:
      TARN_TRY(start_loop(op));
      return call_with_loop_variables(op, kConditionSubgraph, 1);
    case 1:
      TARN_TRY(read_result(op, 0, &op.inputs[0]));
      TARN_TRY(add_test(op, Control::kBreakUnless, op.inputs[0]));
      return call_with_loop_variables(op, kBodySubgraph, op.input_count);
    default:
      const Subgraph body = body_of(op);
      for (int32_t i = 0; i < op.input_count; ++i) {
        if (!is_invariant(body, i)) TARN_TRY(assign_result(op, i, "the loop's body"));
      }
      add_control(op.graph, Control::kEndLoop);
      op.chooser.set_method("jumps");
      return {};
  }
}

// Its decomposition takes its place.
Status composite(Operation& op) {
  enum : int32_t { kDecomposition = 1 };
  Tensor& tensor = op.inputs[0];
  if (op.graph.calls.frame().calls_made == 0) return call(op, kDecomposition, 0);
  for (int32_t i = 0; i < op.stored.outputs.size; ++i) {
    TARN_TRY(read_result(op, i, &tensor));
    TARN_TRY(as_status(op.graph.pass(tensor, op.stored.outputs[i], op.why)));
  }
  op.chooser.set_method("its decomposition");
  return {};
}

// The importer comes to it twice: in its place, and again after the inference's last step.
Status call_once(Operation& op) {
  enum : int32_t { kInitSubgraph };
  GraphBuilder& graph = op.graph;
  op.chooser.set_method("run at load");
  bool is_late = graph.calls.depth() != 0;
  if (!is_late && graph.first_initial_step >= 0) {
    if (graph.calls.frame().calls_made != 0) return {};
    TARN_TRY(open_callee(op, kInitSubgraph, 0, 0));
    graph.calls.enter();
    return {};
  }
  for (const Variable& variable : graph.variables()) {
    is_late = is_late || variable.initial != Variable::kUnused;
  }
  if (is_late) {
    return op.fail(Code::kUnsupported,
                   "it must come before any variable is used, and outside other subgraphs");
  }
  graph.has_initial_calls = true;
  return {};
}

}  // namespace tarn::ops
