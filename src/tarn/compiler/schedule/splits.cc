#include "tarn/compiler/schedule/splits.h"

#include "tarn/compiler/memory/buffers.h"
#include "tarn/kernels/convolution/column_strips.h"
#include "tarn/runtime/row_walk.h"
#include "tarn/runtime/split.h"

namespace tarn {
namespace {

// What run_parts itself takes, and on a host also the wait for another core's cache.
constexpr int32_t kDeviceSplitCycles = 500;
constexpr int32_t kHostSplitCycles = 5000;

// A low estimate of a kernel's work on a region, in multiply-accumulates, so that a split which
// seems to pay does.
class WorkEstimate {
 public:
  WorkEstimate(const Graph& graph, const Step& step, const Layout& layout, const Work& work,
               const Backend& backend)
      : outputs_(layout.output.count()) {
    const int64_t channels = layout.output.channels;
    if (layout.has_weights) {
      total_ = outputs_ / channels * layout.inputs[1].count() + kToRequantize * outputs_;
      Work one = work;
      one.region.channels = {0, 1};
      const bool reads_all_channels =
          graph.instance.footprint(step, 0, one).channels.size() == layout.inputs[0].channels;
      // Parts with the same pixels each gather and widen the same input.
      repeated_channels_ = reads_all_channels ? 2 : 0;
      // A depthwise product shares no input with other channels, and takes several times as long.
      if (!reads_all_channels) total_ *= 2;
    } else {
      const int64_t elements = max<int64_t>(layout.inputs[0].count(), outputs_);
      // Copies and arithmetic gain less from a host's vectors than products do.
      const int64_t narrower = backend.is_host ? 4 : 1;
      if (layout.whole_channels) {
        total_ = outputs_ * narrower / 4;  // They include the plain copies.
      } else if (layout.input_count > 1) {
        total_ = elements * narrower * 4;
      } else {
        total_ = elements * (layout.reduction_extent > 1 ? 1 : 2);
      }
    }
    total_ = total_ / layout.reduction_extent * work.reduction.size();
  }

  int64_t of(const Region& region) const {
    const int64_t outputs = int64_t{region.rows.size()} * region.columns.size() *
                            (region.channels.size() + repeated_channels_);
    constexpr int64_t kScale = 256;
    return min(total_, INT64_MAX / kScale) * kScale / outputs_ * outputs / kScale;
  }

 private:
  static constexpr int64_t kToRequantize = 4;

  int64_t outputs_;
  int64_t total_ = 0;
  int32_t repeated_channels_ = 0;
};

// The largest piece of work that the step's stage gives it at a time.
Work piece_of(const Graph& graph, const Stage& stage, int32_t index, const Layout& layout) {
  const Step& step = graph.steps[index];
  Work work = layout.whole();
  if (stage.kind == StageKind::kTiles) {
    const Tiling& tiling = graph.program.tilings()[index];
    work = {tiling.tile.whole(), {0, tiling.reduction_extent}};
  } else if (stage.kind == StageKind::kRows) {
    work.region.rows = work.region.rows.piece(0, step.band_rows);
    if (graph.nodes[step.first_output].accumulates) {
      const Extent produced = graph.extent(graph.program.inputs(step)[0].index());
      work.reduction = {0, reduction_per_row(layout, produced)};
    }
  }
  return work;
}

// Micro-kernels take pixels in pairs, and channels in panels. Fewer floats than a vector holds may
// also be rounded in another way.
uint8_t multiple_for(Split::Axis axis, const Layout& layout, const Backend& backend) {
  if (axis == Split::Axis::kChannels) return backend.macs_per_cycle == 1 ? 4 : 16;
  return (axis == Split::Axis::kRows ? layout.prefers_row_pairs : layout.has_weights) ? 2 : 1;
}

// In 64ths of a part's work. Parts of rows break up runs of memory. But a convolution copies less
// of its input if it can go down tall columns.
int32_t handicap(Split::Axis axis, const Layout& layout, const Region& whole, const Region& part) {
  if (axis != Split::Axis::kRows) return 1;
  const bool has_patches = layout.has_weights && layout.scratch_bytes != 0 &&
                           layout.inputs[1].channels > layout.inputs[0].channels;
  const bool is_cut_short =
      whole.rows.size() >= kEnoughStripPixels && part.rows.size() < kEnoughStripPixels;
  return has_patches && is_cut_short ? 2 : 0;
}

// On a host, rows that were computed apart are in their own cores' caches. A step that doesn't take
// them by rows too waits for half of them.
int64_t cost_of_leaving_rows(const Graph& graph, const Step& step) {
  constexpr int64_t kWorkPerByte = 64;
  const Span<const Source> inputs = graph.program.inputs(step);
  if (inputs.size == 0 || !inputs[0].is_value()) return 0;
  const Node& producer = graph.nodes[inputs[0].index()];
  if (producer.step < 0) return 0;
  const Split& split = graph.program.splits().data[producer.step];
  return split.parts > 1 && split.axis == Split::Axis::kRows ? kWorkPerByte * producer.bytes / 2
                                                             : 0;
}

Split choose_split(const Graph& graph, const Stage& stage, int32_t index, const Workers& workers,
                   const Backend& backend) {
  const Step& step = graph.steps[index];
  const Layout layout = graph.instance.layout(step);
  const Node& node = graph.nodes[step.first_output];
  if (layout.rounds_by_region) return {};
  // The step that feeds rows calls back, and the pieces of a concatenation may lie in its output.
  if (!layout.divisible || node.row_bytes == 0 || step.operator_index < 0 || node.joins_runs) {
    return {};
  }
  const Work work = piece_of(graph, stage, index, layout);
  const WorkEstimate estimate(graph, step, layout, work, backend);
  const int64_t own_cycles = backend.is_host ? kHostSplitCycles : kDeviceSplitCycles;
  const int64_t fork =
      workers.fork_cycles == 0 ? 0 : (workers.fork_cycles + own_cycles) * backend.macs_per_cycle;
  Split best;
  const int64_t to_move = backend.is_host ? cost_of_leaving_rows(graph, step) : 0;
  int64_t least = estimate.of(work.region) + to_move;
  constexpr Split::Axis kAxes[] = {Split::Axis::kRows, Split::Axis::kColumns,
                                   Split::Axis::kChannels};
  for (const Split::Axis axis : kAxes) {
    if (axis == Split::Axis::kChannels && layout.whole_channels) break;
    for (int32_t parts = 2; parts <= workers.count; ++parts) {
      const Split split{0, Space::kArena, static_cast<uint8_t>(parts), axis,
                        multiple_for(axis, layout, backend)};
      Region part = work.region;
      Range& range = range_along(part, axis);
      const Parts sizes(range, split);
      range = {0, max(sizes[0].size(), sizes[sizes.count - 1].size())};
      const int64_t own = estimate.of(part);
      const int64_t cost = own + own * handicap(axis, layout, work.region, part) / 64 + fork +
                           fork * (parts - 2) / 4 + (axis == Split::Axis::kRows ? 0 : to_move);
      if (sizes.count > 1 && cost < least) {
        least = cost;
        best = split;
      }
    }
  }
  return best;
}

// Puts scratch above what a space holds while its step runs, as far as `capacity`. The arena is the
// last resort. Returns the highest end.
int32_t place_scratch(Graph& graph, Space space, int32_t capacity) {
  find_tops(graph, space);
  int32_t highest = 0;
  for (int32_t index = 0; index < graph.steps.size; ++index) {
    const Node& node = graph.nodes[graph.steps[index].first_output];
    Split& split = writable(graph.program.splits())[index];
    if (split.parts == 1 || node.scratch_bytes == 0 || split.scratch_space != Space::kArena)
      continue;
    const int32_t stride = Split::scratch_stride(node.scratch_bytes);
    const int32_t start = round_up(graph.nodes[node.time].score, graph.alignment);
    const int32_t parts = 1 + clamp<int32_t>((capacity - start) / stride, 0, split.parts - 1);
    if (space == Space::kArena) split.parts = static_cast<uint8_t>(parts);
    if (parts == 1 || parts < split.parts) continue;
    split.scratch = start;
    split.scratch_space = space;
    highest = max(highest, start + (parts - 1) * stride);
  }
  return highest;
}

}  // namespace

int32_t write_splits(Graph& graph, const Workers& workers, const Backend& backend,
                     int32_t most_bytes) {
  const Span<Stage> stages = writable(graph.program.stages());
  const Span<Split> splits = writable(graph.program.splits());
  for (Split& split : splits) split = {};
  for (const Stage& stage : stages) {
    if (stage.kind >= StageKind::kAppend) continue;
    for (int32_t index = stage.first_step; index < stage.first_step + stage.step_count; ++index) {
      splits[index] = choose_split(graph, stage, index, workers, backend);
    }
  }
  if (const FastMemory* const fast = graph.instance.fast_memory()) {
    for (int32_t bank = 0; bank < kMaxFastBanks; ++bank) {
      // Tiles take what is free of theirs.
      if (graph.program.has_tilings() && bank == graph.program.staging_bank) continue;
      place_scratch(graph, bank_space(bank), fast->bank_bytes[bank]);
    }
  }
  const int32_t end = place_scratch(graph, Space::kArena, most_bytes);
  for (Stage& stage : stages) {
    if (stage.kind == StageKind::kLayer && splits[stage.first_step].parts > 1) {
      stage.kind = StageKind::kSplit;
    }
  }
  return end;
}

}  // namespace tarn
