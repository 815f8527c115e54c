#include "tarn/compiler/memory/buffers.h"

#include "tarn/compiler/memory/pieces.h"
#include "tarn/runtime/row_walk.h"

namespace tarn {
namespace {

// Too large a buffer stays too large, and is then refused when it is placed.
int32_t aligned(const Graph& graph, int64_t bytes) {
  return round_up(static_cast<int32_t>(min<int64_t>(bytes, kMaxBytes + 1)), graph.alignment);
}

void set_times_and_owners(Graph& graph) {
  for (Range group; group.end < graph.nodes.size;) {
    group = graph.group_at(group.end);
    const bool streamed = graph.nodes[group.begin].group_length != 0;
    for (int32_t value = group.begin; value < group.end; ++value) {
      Node& node = graph.nodes[value];
      const int32_t old = node.replaceable;
      const bool in_place =
          old >= 0 && (!streamed || (old >= group.begin && graph.nodes[old].reader_count == 1));
      const bool is_further_output = node.step >= 0 && !node.starts_step;
      node.time = is_further_output ? graph.step(value).first_output : group.begin;
      node.owner = in_place ? graph.nodes[old].owner : value;
      if (!graph.values[value].is_variable()) graph.values[value].line_buffer_rows = 0;
    }
  }
}

// The time until which a value is needed.
int32_t end_time(const Graph& graph, int32_t value) {
  const int32_t reader = graph.nodes[value].last_reader;
  return reader == graph.nodes.size ? reader : graph.nodes[reader].time;
}

// The largest earlier value that this group is the last to read, or -1.
int32_t largest_dying_input(const Graph& graph, Range group) {
  int32_t largest = -1;
  for (int32_t node = group.begin; node < group.end; ++node) {
    for (const Source source : graph.inputs(node)) {
      if (!source.is_value() || source.index() >= group.begin) continue;
      const Node& input = graph.nodes[source.index()];
      if (input.last_reader >= group.end || input.bytes == 0) continue;
      if (largest < 0 || input.bytes > graph.nodes[largest].bytes) largest = source.index();
    }
  }
  return largest;
}

// Simulates the group's row walk. Whenever a step reads, every row from the first that it needs up
// to the latest one written must be intact. That is all that line buffers and overwriting must
// respect.
void measure_group(Graph& graph, Range group) {
  const Span<const Step> steps = graph.steps_of(group);
  const int32_t last = group.end - 1;
  const bool accumulates = graph.nodes[last].accumulates;
  if (accumulates && group.size() == 2) {
    // Each band is taken as soon as it is written.
    const uint8_t band = steps[0].band_rows;
    graph.values[group.begin].line_buffer_rows = band < graph.nodes[group.begin].rows ? band : 0;
    return;
  }
  // The group's output may start before the dying input by `lead` bytes, and grow over it.
  const int32_t writer = graph.nodes[last].owner;
  const int32_t dying = accumulates ? -1 : largest_dying_input(graph, group);
  int32_t lead = 0;
  RowTask task;
  for (RowWalk walk(graph.instance, steps, accumulates); walk.next(&task);) {
    const Step& reader = steps[task.member];
    const Span<const Source> inputs = graph.program.inputs(reader);
    for (int32_t i = 0; i < inputs.size; ++i) {
      const int32_t producer = inputs[i].index();
      if (producer >= group.begin) {
        const int32_t owner = graph.nodes[producer].owner;
        const int32_t member = owner - group.begin;
        const int32_t rows = max<int32_t>(walk.rows_done(member) - walk.input_rows(task, i).begin,
                                          steps[member].band_rows);
        uint16_t& held = graph.values[owner].line_buffer_rows;
        held = static_cast<uint16_t>(max<int32_t>(held, rows));
      } else if (producer == dying && dying >= 0) {
        const int32_t row_bytes = task.layout.inputs[i].row_elements() * reader.input_bytes[i];
        const int32_t written =
            walk.rows_done(writer - group.begin) * graph.nodes[writer].row_bytes;
        lead = max(lead, written - walk.input_rows(task, i).begin * row_bytes);
      }
    }
  }

  graph.values[writer].line_buffer_rows = 0;
  for (int32_t value = group.begin; value < group.end; ++value) {
    const Node& node = graph.nodes[value];
    const uint16_t rows = graph.values[node.owner].line_buffer_rows;
    graph.values[value].line_buffer_rows = rows < node.rows ? rows : 0;
  }
  if (dying >= 0 && aligned(graph, lead) < min(graph.nodes[writer].bytes, Buffer::kMaxLead)) {
    Buffer& output = graph.value_buffer(writer);
    output.partner = static_cast<int16_t>(2 * graph.nodes[dying].owner);
    output.lead = aligned(graph, lead);
  }
}

// A work buffer holds the shared scratch, any accumulators, and then each step's tables.
int64_t tables_offset(const Graph& graph, Range group) {
  const int32_t last = group.end - 1;
  return int64_t{shared_scratch_bytes(graph, group)} +
         (TARN_STREAMING && graph.nodes[last].accumulates ? graph.accumulators_bytes(last) : 0);
}

}  // namespace

int32_t shared_scratch_bytes(const Graph& graph, Range group) {
  int32_t bytes = 0;
  for (int32_t node = group.begin; node < group.end; ++node) {
    bytes = max(bytes, graph.nodes[node].scratch_bytes);
  }
  return bytes;
}

void list_buffers(Graph& graph) {
  set_times_and_owners(graph);
  for (int32_t value = 0; value < graph.nodes.size; ++value) {
    const Node& node = graph.nodes[value];
    graph.value_buffer(value) = graph.work_buffer(value) = {0, node.time, node.time};
    // The caller sets all the inputs before the first step.
    if (node.step < 0) graph.value_buffer(value).first = 0;
    if (!node.bound) graph.values[value].offset = 0;
  }
  for (Range group; group.end < graph.nodes.size;) {
    group = graph.group_at(group.end);
    if (TARN_STREAMING && graph.nodes[group.begin].group_length != 0) measure_group(graph, group);
    int64_t bytes = tables_offset(graph, group);
    for (int32_t node = group.begin; node < group.end; ++node) {
      bytes += graph.nodes[node].table_bytes;
    }
    graph.work_buffer(group.begin).bytes = aligned(graph, bytes);
  }
  for (int32_t value = 0; value < graph.nodes.size; ++value) {
    const Node& node = graph.nodes[value];
    const int32_t rows = graph.values[value].line_buffer_rows;
    Buffer& buffer = graph.value_buffer(node.owner);
    buffer.bytes = aligned(graph, rows != 0 ? rows * node.row_bytes : node.bytes);
    buffer.last = max<int32_t>(buffer.last, end_time(graph, value));
  }
  if (kTiesBuffers) tie_pieces(graph);
}

void find_tops(Graph& graph, Space space) {
  for (Node& node : graph.nodes) node.score = 0;
  for (const Buffer& buffer : graph.buffers) {
    if (buffer.offset == Buffer::kUnplaced || buffer.space != space) continue;
    for (int32_t time = buffer.first; time <= min<int32_t>(buffer.last, graph.nodes.size - 1);
         ++time) {
      int32_t& top = graph.nodes[time].score;
      top = max(top, buffer.offset + buffer.bytes);
    }
  }
}

void assign_addresses(Graph& graph) {
  // Empty buffers are never placed.
  const auto offset_of = [](const Buffer& buffer) { return max(buffer.offset, int32_t{0}); };
  for (Range group; group.end < graph.nodes.size;) {
    group = graph.group_at(group.end);
    const Buffer& work = graph.work_buffer(group.begin);
    auto tables = static_cast<int32_t>(offset_of(work) + tables_offset(graph, group));
    for (int32_t value = group.begin; value < group.end; ++value) {
      const Node& node = graph.nodes[value];
      if (!node.bound) {
        const Buffer& buffer = graph.value_buffer(node.owner);
        // A tied piece may start within its buffer: see tie_pieces.
        const int32_t within = kTiesBuffers ? graph.values[node.owner].offset % graph.alignment : 0;
        graph.values[value].offset = offset_of(buffer) + within;
        graph.values[value].space = buffer.space;
      }
      if (!node.starts_step) continue;
      Step& step = graph.step(value);
      step.scratch = offset_of(work);
      step.scratch_space = work.space;
      if (node.table_bytes == 0) continue;
      step.tables = tables;
      step.tables_space = work.space;
      tables += node.table_bytes;
    }
  }
}

}  // namespace tarn
