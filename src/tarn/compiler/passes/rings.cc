#include "tarn/compiler/passes/editing.h"
#include "tarn/compiler/passes/passes.h"
#include "tarn/kernels/sequence/variables.h"
#include "tarn/runtime/row_walk.h"

namespace tarn {
namespace {

// The rows that a step sees in an input, or 0 if it needs them to lie in order.
int32_t rows_taken(const Layout& layout, int32_t input) {
  if (!layout.divisible || layout.reduction_extent != 1 || (input != 0 && layout.has_weights)) {
    return 0;
  }
  const int32_t rows = layout.inputs[input].rows;
  return rows > 1 && rows <= kMaxStreamedRows ? rows : 0;
}

// Leaves each variable's node with the rows that its readers agree on, if it `streams_out`.
void survey_readers(Graph& graph) {
  for (const Variable& variable : graph.program.variables()) {
    Node& node = graph.nodes[variable.value];
    node.streams_out = node.last_reader < graph.nodes.size;
  }
  for (const Step& step : graph.steps) {
    const Span<const Source> inputs = graph.program.inputs(step);
    const int32_t read_count = graph.runs(step, kAppendKernel) ? 1 : inputs.size;
    for (int32_t i = 0; i < read_count; ++i) {
      if (!inputs[i].is_value() || !graph.values[inputs[i].index()].is_variable()) continue;
      Node& node = graph.nodes[inputs[i].index()];
      const int32_t rows = rows_taken(graph.instance.layout(step), i);
      node.streams_out = node.streams_out && rows != 0 && (node.rows == 0 || node.rows == rows);
      node.rows = static_cast<uint16_t>(rows);
    }
  }
}

// Calls visit(its parameters, its variable's value) for each step that appends to a possible ring.
template <class Visit>
void for_each_append(Graph& graph, Visit visit) {
  for (const Step& step : graph.steps) {
    if (!graph.runs(step, kAppendKernel)) continue;
    const int32_t value = graph.program.inputs(step)[1].index();
    const Node& node = graph.nodes[value];
    if (graph.values[value].is_variable() && node.streams_out && node.rows != 0) {
      visit(params_of<AppendParams>(graph, step), value);
    }
  }
}

}  // namespace

void make_rings(Graph& graph) {
  survey_readers(graph);
  for_each_append(graph, [&](AppendParams& p, int32_t value) {
    Node& node = graph.nodes[value];
    p.row_elements = p.variable_count / node.rows;
    node.streams_out = p.row_elements != 0 && p.count % p.row_elements == 0;
  });
  for_each_append(graph, [&](const AppendParams& p, int32_t value) {
    if (p.count < p.variable_count) graph.values[value].line_buffer_rows = graph.nodes[value].rows;
  });
}

}  // namespace tarn
