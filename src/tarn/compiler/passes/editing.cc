#include "tarn/compiler/passes/editing.h"

#include "tarn/kernels/sequence/variables.h"

namespace tarn {

Step* producer_of(const Graph& graph, Source source, const Kernel& kernel) {
  if (!source.is_value() || source.is_view() || graph.nodes[source.index()].step < 0)
    return nullptr;
  Step& step = graph.step(source.index());
  return !is_dropped(step) && graph.runs(step, kernel) ? &step : nullptr;
}

bool is_only_reader(const Graph& graph, const Step& step, const Step& before) {
  const Source input = graph.program.inputs(step)[0];
  const Node& between = graph.nodes[before.first_output];
  return input.index() == before.first_output && !input.is_view() && between.reader_count == 1 &&
         between.last_reader == step.first_output;
}

bool is_assignment(const Graph& graph, const Step& step) {
  if (is_dropped(step) || !graph.runs(step, kAppendKernel)) return false;
  const auto& p = params_of<AppendParams>(graph, step);
  return p.count == p.variable_count;
}

void replace_uses(Graph& graph, int32_t old, int32_t replacement) {
  const auto replace = [&](Source& source) {
    if (source.index() == old) source = source.moved_to(replacement);
  };
  const Index last = graph.nodes[old].last_reader;
  for (int32_t node = old + 1; node <= min<int32_t>(last, graph.nodes.size - 1); ++node) {
    for (Source& input : writable(graph.inputs(node))) replace(input);
  }
  if (last == graph.nodes.size) {
    for (Port& port : writable(graph.program.ports())) replace(port.source);
  }
  graph.nodes[replacement].last_reader = max(graph.nodes[replacement].last_reader, last);
}

void remove_dropped_steps(Graph& graph) {
  Program& program = graph.program;
  // Each node's owner is free to hold its new number, since planning has yet to begin.
  Index value_count = 0;
  for (int32_t value = 0; value < graph.nodes.size; ++value) {
    if (graph.nodes[value].step >= 0 && is_dropped(graph.step(value))) continue;
    graph.nodes[value].owner = value_count;
    graph.values[value_count++] = graph.values[value];
  }
  const auto renumber = [&](Source& source) {
    if (source.is_value()) source = source.moved_to(graph.nodes[source.index()].owner);
  };
  Index step_count = 0;
  for (Step step : graph.steps) {
    if (is_dropped(step)) continue;
    for (Source& input : writable(program.inputs(step))) renumber(input);
    step.first_output = graph.nodes[step.first_output].owner;
    graph.steps[step_count++] = step;
  }
  for (Port& port : writable(program.ports())) renumber(port.source);
  for (Variable& variable : writable(program.variables())) {
    variable.value = graph.nodes[variable.value].owner;
  }
  graph.nodes.size = graph.values.size = program.value_count = value_count;
  graph.steps.size = program.step_count = step_count;
  analyse(graph);
}

}  // namespace tarn
