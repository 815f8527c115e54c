#include "tarn/compiler/schedule/graph.h"

#include "tarn/kernels/movement/join.h"
#include "tarn/runtime/row_walk.h"

namespace tarn {
namespace {

// Scratch and tables are aligned for the structs and words in them.
int32_t padded(int32_t bytes) { return (bytes + 7) & ~7; }

// Graph::work is only for choosing bands and tiles.
constexpr bool kCountsWork =
    TARN_STREAMING || TARN_FAST_MEMORY;  // NOLINT(misc-redundant-expression)

int64_t work_of(const Layout& layout) {
  constexpr int64_t kPerElement = 4;
  const int64_t pixels = layout.output.rows * layout.output.columns;
  // A convolution with few products for each output spends its time on the patches.
  constexpr int32_t kLeastDepth = 24;
  const Extent& weights = layout.inputs[1];
  const bool has_patches = layout.scratch_bytes != 0 && weights.columns == layout.output.channels;
  const int32_t products =
      max(weights.count(), has_patches ? min<int32_t>(weights.columns, 1 << 16) * kLeastDepth : 0);
  return (layout.has_weights ? pixels * products : 0) +
         kPerElement * max(layout.inputs[0].count(), layout.output.count());
}

// The inputs are the first values, last to first, so that a row-fed one can begin a group.
Extent extent_of_input(const Program& program, int32_t value) {
  return extent_of(program.ports()[program.input_count - 1 - value].shape());
}

Extent extent_of_output(const Graph& graph, const Step& step, const Layout& layout, int32_t value) {
  if (!layout.takes_addresses()) return layout.output;
  const int32_t bytes = layout.operand_bytes[step.input_count + value - step.first_output];
  return {1, 1, bytes / graph.values[value].element_bytes};
}

void add_value(Graph& graph, int32_t value, const Extent& extent, int32_t step) {
  Node& node = graph.nodes[value] = {};
  node.step = static_cast<Index>(step);
  node.replaceable = -1;
  node.streams_out = true;
  node.rows = static_cast<uint16_t>(extent.rows);
  node.row_bytes = extent.rows == 0 ? 0 : extent.row_elements() * graph.values[value].element_bytes;
  node.bytes = extent.rows * node.row_bytes;
  node.last_reader = static_cast<Index>(value);
}

void add_reader(Graph& graph, int32_t node, const Layout& layout, int32_t input, Source source) {
  const int32_t value = source.index();
  Node& reader = graph.nodes[node];
  Node& producer = graph.nodes[value];
  if (producer.last_reader != node && producer.reader_count < 3) ++producer.reader_count;
  producer.last_reader = static_cast<Index>(node);
  if (!TARN_STREAMING) return;
  if (source.is_view()) {
    const int32_t row_bytes =
        layout.takes_addresses() || (input != 0 && layout.has_weights)
            ? 0
            : layout.inputs[input].row_elements() * graph.step(node).input_bytes[input];
    if (row_bytes == 0 || row_bytes != producer.row_bytes ||
        source.view_offset() % row_bytes != 0) {
      producer.streams_out = false;
    }
  } else if (input == 0 && reader.divisible && producer.rows > 1 && layout.reduction_extent > 1 &&
             reduction_per_row(layout, graph.extent(value)) != 0) {
    reader.can_accumulate = true;
  } else if (layout.takes_addresses() || layout.inputs[input].rows != producer.rows ||
             (input != 0 && layout.has_weights)) {
    producer.streams_out = false;
  }
}

void add_step(Graph& graph, int32_t index) {
  const Step& step = graph.steps[index];
  const Layout layout = graph.instance.layout(step);
  for (int32_t value = step.first_output; value < step.first_output + step.output_count; ++value) {
    add_value(graph, value, extent_of_output(graph, step, layout, value), index);
  }
  Node& node = graph.nodes[step.first_output];
  node.starts_step = true;
  node.elementwise = layout.elementwise;
  if (TARN_STREAMING) node.has_weights = layout.has_weights;
  if (TARN_AHEAD_OF_TIME) node.prefers_row_pairs = layout.prefers_row_pairs;
  node.scratch_bytes = padded(layout.scratch_bytes);
  node.table_bytes = graph.program.keeps_tables ? 0 : padded(layout.table_bytes);
  node.joins_runs = kTiesBuffers && graph.runs(step, kJoinKernel) &&
                    layout.output.rows * layout.output.columns == 1;
  node.divisible = layout.divisible && !node.joins_runs && node.bytes > 0 &&
                   layout.output.rows <= kMaxStreamedRows;
  const Span<const Source> inputs = graph.program.inputs(step);
  for (int32_t i = 0; i < inputs.size; ++i) {
    if (inputs[i].is_value()) add_reader(graph, step.first_output, layout, i, inputs[i]);
  }
  if (kCountsWork) graph.work += work_of(layout);
}

// What a loop reads from before it must last for every turn.
void stretch_over_loop(Graph& graph, int32_t first, int32_t last) {
  for (int32_t node = first; node < last; ++node) {
    for (const Source input : graph.inputs(node)) {
      if (!input.is_value() || input.index() > first || graph.values[input.index()].is_variable()) {
        continue;
      }
      Node& producer = graph.nodes[input.index()];
      producer.last_reader = max(producer.last_reader, static_cast<Index>(last));
      producer.reader_count = 3;
    }
  }
}

void follow_control_flow(Graph& graph) {
  int32_t loop_starts[kMaxNesting] = {};
  int32_t depth = 0;
  for (const Step& step : graph.steps) {
    const Control* const control = graph.control(step);
    if (control == nullptr) continue;
    if (*control == Control::kLoop) loop_starts[depth++] = step.first_output;
    if (*control == Control::kEndLoop) {
      stretch_over_loop(graph, loop_starts[--depth], step.first_output);
    }
    if (*control == Control::kInitialValues && &step + 1 != graph.steps.end()) {
      // A reset must leave the inputs as the caller set them.
      for (int32_t input = 0; input < graph.program.input_count; ++input) {
        graph.nodes[input].last_reader = static_cast<Index>(graph.nodes.size - 1);
        graph.nodes[input].reader_count = 3;
      }
    }
  }
}

void bind(Graph& graph, int32_t port, int32_t value) {
  if (graph.nodes[value].bound) return;
  graph.nodes[value].bound = true;
  graph.nodes[value].bytes = 0;
  graph.values[value].space = Space::kBound;
  graph.values[value].offset = port;
}

void add_ports(Graph& graph) {
  const Program& program = graph.program;
  for (int32_t port = 0; port < program.ports().size; ++port) {
    const Source source = program.ports()[port].source;
    const int32_t value = source.index();
    if (value < 0) continue;
    const bool is_output = port >= program.input_count;
    if (is_output) graph.nodes[value].last_reader = program.value_count;
    // An output that is a view, or is also an input, is copied out at the end.
    if (program.is_bound(port) && !source.is_view() &&
        is_output == (value >= program.input_count)) {
      bind(graph, port, value);
    }
  }
}

bool has_view_of(Span<const Source> inputs, int32_t value) {
  for (const Source input : inputs) {
    if (input.is_view() && input.index() == value) return true;
  }
  return false;
}

void find_replaceable(Graph& graph, const Step& step) {
  Node& node = graph.nodes[step.first_output];
  if (!node.elementwise || node.bytes == 0) return;
  const Span<const Source> inputs = graph.program.inputs(step);
  for (int32_t i = 0; i < inputs.size; ++i) {
    if (!inputs[i].is_value() || has_view_of(inputs, inputs[i].index()) ||
        step.input_bytes[i] != graph.values[step.first_output].element_bytes) {
      continue;
    }
    const Node& producer = graph.nodes[inputs[i].index()];
    if (producer.bytes != node.bytes || producer.last_reader != step.first_output) continue;
    // Only a value with no other reader can be replaced within a group.
    if (node.replaceable < 0 || producer.reader_count == 1) {
      node.replaceable = static_cast<Index>(inputs[i].index());
    }
  }
}

}  // namespace

Extent Graph::extent(int32_t node) const {
  if (values[node].is_variable()) return {};
  if (nodes[node].step < 0) return extent_of_input(program, node);
  return extent_of_output(*this, step(node), instance.layout(step(node)), node);
}

int32_t Graph::accumulators_bytes(int32_t node) const {
  const Layout layout = instance.layout(step(node));
  const int64_t bytes = int64_t{layout.output.row_elements()} * layout.accumulator_bytes;
  return padded(static_cast<int32_t>(min<int64_t>(bytes, kMaxBytes)));
}

void analyse(Graph& graph) {
  const int32_t set_by_caller = graph.program.input_count - (graph.program.has_feed_step ? 1 : 0);
  for (int32_t value = 0; value < set_by_caller; ++value) {
    Layout setting;
    setting.output = extent_of_input(graph.program, value);
    add_value(graph, value, setting.output, -1);
    if (kCountsWork) graph.work += work_of(setting);
  }
  for (const Variable& variable : graph.program.variables()) {
    add_value(graph, variable.value, {}, -1);
    graph.nodes[variable.value].bound = true;
  }
  for (int32_t step = 0; step < graph.steps.size; ++step) add_step(graph, step);
  if (kHasSubgraphs) follow_control_flow(graph);
  add_ports(graph);
  for (const Step& step : graph.steps) find_replaceable(graph, step);
}

}  // namespace tarn
