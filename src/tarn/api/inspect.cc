#include "tarn/api/inspect_plan.h"
#include "tarn/compiler/compiler.h"
#include "tarn/compiler/schedule/tiles.h"
#include "tarn/kernels/sequence/variables.h"

namespace tarn {
namespace {

constexpr size_t kMessageBytes = 128;

int32_t common_bytes(const Buffer& a, const Buffer& b) {
  if (a.space != b.space) return 0;
  return max(min(a.offset + a.bytes, b.offset + b.bytes) - max(a.offset, b.offset), int32_t{0});
}

// Of the buffers that are tied together, the one that lasts longest holds the concatenation.
const Buffer& whole_of(const Graph& graph, const Buffer& buffer) {
  const Buffer* whole = &buffer;
  for (const Buffer* b = &buffer; b->is_tied && (b = &graph.buffers[b->partner]) != &buffer;) {
    if (b->last > whole->last || (b->last == whole->last && b->bytes > whole->bytes)) whole = b;
  }
  return *whole;
}

// The bytes that a buffer has in common with the one that it overwrites.
int32_t shared_bytes(const Graph& graph, const Buffer& buffer) {
  if (buffer.overwrites() >= 0) return common_bytes(buffer, graph.buffers[buffer.overwrites()]);
  if (&whole_of(graph, buffer) == &buffer) return 0;
  int32_t most = 0;
  for (const Buffer* b = &buffer; (b = &graph.buffers[b->partner]) != &buffer;) {
    if (b->last == buffer.first) most = max(most, common_bytes(buffer, *b));
  }
  return most;
}

int32_t arena_bytes_of(const Buffer& buffer) {
  return buffer.space == Space::kArena ? buffer.bytes : 0;
}

// Sets each node's live_before to the bytes that tensors have in the arena at that time, and
// returns the most.
int32_t count_tensor_bytes(const Graph& graph) {
  for (Node& node : graph.nodes) node.live_before = 0;
  // First the changes from one time to the next.
  const auto change = [&](int32_t time, int32_t bytes) {
    if (time < graph.nodes.size) graph.nodes[time].live_before += bytes;
  };
  for (int32_t value = 0; value < graph.nodes.size; ++value) {
    const Buffer& buffer = graph.value_buffer(value);
    if (arena_bytes_of(buffer) == 0) continue;
    // Once a concatenation has begun, its pieces count as part of it.
    const Buffer& whole = whole_of(graph, buffer);
    const int32_t end =
        &whole == &buffer ? buffer.last + 1 : min<int32_t>(buffer.last + 1, whole.first);
    if (end <= buffer.first) continue;
    change(buffer.first, buffer.bytes - shared_bytes(graph, buffer));
    change(buffer.first + 1, shared_bytes(graph, buffer));
    change(end, -buffer.bytes);
  }
  int32_t live = 0;
  int32_t most = 0;
  for (Node& node : graph.nodes) {
    node.live_before = live += node.live_before;
    most = max(most, live);
  }
  return most;
}

StepReport report_step(const Graph& graph, int32_t index) {
  const Program& program = graph.program;
  const Step& step = graph.steps[index];
  const Node& node = graph.nodes[step.first_output];
  const Value& output = graph.values[step.first_output];
  StepReport report;
  report.operator_index = step.operator_index;
  report.group = node.time;
  report.line_buffer_rows = output.line_buffer_rows;
  if (kHasState && graph.runs(step, kAppendKernel)) {
    report.ring_rows = graph.values[program.inputs(step)[1].index()].line_buffer_rows;
  }
  if (program.splits().size != 0) {
    report.parts = program.splits()[index].parts;
    report.split_axis = static_cast<int32_t>(program.splits()[index].axis);
  }
  report.accumulates = node.accumulates;
  report.overwrites_input = node.owner != step.first_output ||
                            shared_bytes(graph, graph.value_buffer(step.first_output)) > 0;
  report.output_is_fast = output.space >= Space::kBank;
  const int32_t held_rows =
      output.line_buffer_rows != 0 ? output.line_buffer_rows : graph.extent(step.first_output).rows;
  report.output_bytes = static_cast<size_t>(held_rows) * node.row_bytes;
  report.live_bytes =
      graph.nodes[node.time].live_before + arena_bytes_of(graph.work_buffer(node.time));
  if (graph.nodes[node.time].group_length != 0) {
    report.schedule = Schedule::kRows;
  } else if (program.has_fast_memory()) {
    const TileJob job = tile_job(graph.instance, step);
    const Tiling tiling = program.has_tilings() ? program.tilings().data[index] : Tiling{};
    const Range room{0, graph.instance.fast_memory()->bank_bytes[program.staging_bank] / 2};
    if (tiling.tile.rows != 0) {
      report.schedule = Schedule::kTiles;
      report.tile[0] = tiling.tile.rows;
      report.tile[1] = tiling.tile.columns;
      report.tile[2] = tiling.tile.channels;
      report.tile[3] = tiling.reduction_extent;
      report.bytes_moved = count_bytes_moved(job, tiling);
    } else if (wants_tiles(job) && plan_tiles(job, room, 0).tile.rows == 0) {
      report.schedule = Schedule::kNoTileFits;
    }
  }
  return report;
}

}  // namespace

Status inspect_plan(const void* model, size_t model_bytes, Memory workspace, size_t budget,
                    const Options& options, PlanReport* report, const PlanInspector& inspector,
                    AheadOfTime* ahead_of_time) {
  if (workspace.data == nullptr || workspace.bytes < kMessageBytes) {
    return {Code::kInvalidArgument, "inspect needs a workspace of at least 128 bytes"};
  }
  if (overlap(model, model_bytes, workspace.data, workspace.bytes)) {
    return {Code::kInvalidArgument, "the workspace overlaps the model"};
  }
  auto* const message = static_cast<char*>(workspace.data);
  Text log(message, kMessageBytes);
  const Repertoire repertoire = whole_repertoire(options);
  Compiler compiler({message + kMessageBytes, workspace.bytes - kMessageBytes}, options, repertoire,
                    log, ahead_of_time);
  const Status status = compiler.compile(model, model_bytes, budget, &inspector);
  *report = compiler.report();
  if (report->workspace_bytes != 0) report->workspace_bytes += kMessageBytes;
  TARN_TRY(status);

  const Graph graph = compiler.graph();
  report->activation_bytes = count_tensor_bytes(graph);
  for (int32_t step = 0; step < graph.steps.size && inspector.on_step != nullptr; ++step) {
    inspector.on_step(inspector.context, report_step(graph, step));
  }
  if (inspector.on_program != nullptr) {
    inspector.on_program(inspector.context, graph.instance, *report);
  }
  return {};
}

Status inspect(const void* model, size_t model_bytes, Memory workspace, size_t budget,
               const Options& options, ModelReport* report, const Inspector& inspector) {
  if (report == nullptr) return {Code::kInvalidArgument, "the pointer for the report is null"};
  PlanReport details;
  const Status status =
      inspect_plan(model, model_bytes, workspace, budget, options, &details, {inspector});
  *report = static_cast<const ModelReport&>(details);
  return status;
}

}  // namespace tarn
