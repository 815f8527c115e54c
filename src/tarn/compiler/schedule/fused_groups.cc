#include "tarn/compiler/schedule/fused_groups.h"

#include "tarn/runtime/row_walk.h"

namespace tarn {
namespace {

constexpr int32_t kNever = INT32_MAX;

int32_t saturated(int64_t value) { return static_cast<int32_t>(min<int64_t>(value, kNever - 1)); }

// Whether a node can be in a group that ends later, at `last`.
bool can_be_inside(const Graph& graph, int32_t index, int32_t last) {
  const Node& node = graph.nodes[index];
  return node.divisible && node.streams_out && !node.can_accumulate && node.reader_count > 0 &&
         node.last_reader <= last;
}

bool would_accumulate(const Graph& graph, int32_t first, int32_t last) {
  return graph.nodes[last].can_accumulate && graph.reads_from(last, first);
}

void set_group(Graph& graph, int32_t first, int32_t length) {
  const int32_t last = first + length - 1;
  graph.nodes[first].group_length = static_cast<uint8_t>(length);
  graph.nodes[last].accumulates = would_accumulate(graph, first, last);
}

// Simulates the start of the shortest group that holds all of a value's readers, to see how many
// rows they need. What follows the readers hardly changes that.
int32_t estimate_line_buffer_rows(Graph& graph, int32_t value) {
  constexpr int32_t kEnoughRows = 8;
  int32_t last = graph.nodes[value].last_reader;
  for (int32_t inner = value; inner < last; ++inner) {
    last = max<int32_t>(last, graph.nodes[inner].last_reader);
    if (last >= min(graph.nodes.size, value + kMaxGroupSteps) ||
        !can_be_inside(graph, inner, last)) {
      return 0;
    }
  }
  if (last == value || !graph.nodes[last].divisible) return 0;

  const Span<const Step> steps = graph.steps_of({value, last + 1});
  int32_t rows = 1;
  RowTask task;
  for (RowWalk walk(graph.instance, steps, would_accumulate(graph, value, last));
       walk.rows_done(last - value) < kEnoughRows && walk.next(&task);) {
    const Span<const Source> inputs = graph.program.inputs(steps[task.member]);
    for (int32_t i = 0; i < inputs.size; ++i) {
      if (inputs[i].index() != value) continue;
      rows = max(rows, walk.rows_done(0) - walk.input_rows(task, i).begin);
    }
  }
  return rows;
}

void estimate_line_buffers(Graph& graph) {
  for (int32_t value = 0; value < graph.nodes.size; ++value) {
    Node& node = graph.nodes[value];
    const bool replaced = node.reader_count == 1 && node.last_reader < graph.nodes.size &&
                          graph.nodes[node.last_reader].replaceable == value;
    node.line_buffer_estimate =
        replaced ? 0 : estimate_line_buffer_rows(graph, value) * node.row_bytes;
  }
}

void count_live_bytes(Graph& graph) {
  // First, what each step's end releases.
  for (Node& node : graph.nodes) node.live_before = 0;
  for (const Node& node : graph.nodes) {
    if (node.last_reader == graph.nodes.size) continue;
    int32_t& released = graph.nodes[node.last_reader].live_before;
    released = saturated(int64_t{released} + node.bytes);
  }
  int64_t live = 0;
  for (Node& node : graph.nodes) {
    const int32_t released = node.live_before;
    node.live_before = saturated(live);
    live += node.bytes - released;
  }
}

// The estimated memory of a fused group that ends at one step, as its start moves back.
class GroupEstimate {
 public:
  GroupEstimate(const Graph& graph, int32_t last, int32_t overlap_margin)
      : graph_(graph), last_(last), overlap_margin_(overlap_margin) {}

  void start_at(int32_t first) {
    const Node& node = graph_.nodes[first];
    first_ = first;
    scratch_ = max(scratch_, node.scratch_bytes);
    held_ += node.table_bytes;
    if (first != last_) held_ += node.line_buffer_estimate;
    streamed_rows_ += node.rows;
    if (overwritten_ >= first) overwritten_ = -1;
    for (const Source source : graph_.inputs(first)) {
      if (!source.is_value() || graph_.nodes[source.index()].last_reader > last_) continue;
      if (overwritten_ < 0 ||
          graph_.nodes[source.index()].bytes > graph_.nodes[overwritten_].bytes) {
        overwritten_ = source.index();
      }
    }
  }

  int32_t bytes() const {
    const Node& last = graph_.nodes[last_];
    int64_t output = last.bytes;
    if (would_accumulate(graph_, first_, last_)) {
      output += graph_.accumulators_bytes(last_);
    } else if (overwritten_ >= 0) {
      // The output gains on the input by their difference, and starts a row or two ahead.
      const int32_t gain = max(last.bytes - graph_.nodes[overwritten_].bytes, int32_t{0});
      output =
          min(output, gain + int64_t{last.row_bytes} * overlap_margin_ * (first_ == last_ ? 2 : 1));
    }
    return saturated(graph_.nodes[first_].live_before + held_ + scratch_ + output);
  }

  int32_t streamed_rows() const { return streamed_rows_; }

 private:
  const Graph& graph_;
  int32_t last_;
  int32_t overlap_margin_;
  int32_t first_ = 0;
  int32_t overwritten_ = -1;
  int32_t scratch_ = 0;
  int32_t streamed_rows_ = 0;
  int64_t held_ = 0;
};

// Finds the best way through the steps. extend(score so far, bytes, streamed rows) scores one more
// layer or fused group, and lower is better.
template <class Extend>
void find_best_way(Graph& graph, int32_t overlap_margin, Extend extend) {
  const auto score_before = [&](int32_t step) {
    return step == 0 ? 0 : graph.nodes[step - 1].score;
  };
  for (int32_t last = 0; last < graph.nodes.size; ++last) {
    Node& node = graph.nodes[last];
    const int64_t layer = int64_t{node.live_before} + node.scratch_bytes + node.table_bytes +
                          (node.replaceable >= 0 ? 0 : node.bytes);
    // The pieces of such a concatenation usually lie in its output already.
    node.score = extend(score_before(last), node.joins_runs ? 0 : saturated(layer), 0);
    node.best_group = 0;
    if (!node.divisible) continue;

    GroupEstimate group(graph, last, overlap_margin);
    for (int32_t first = last; first >= 0 && last - first < kMaxGroupSteps; --first) {
      if (first != last && !can_be_inside(graph, first, last)) break;
      group.start_at(first);
      const int32_t length = last - first + 1;
      const int32_t score = extend(score_before(first), group.bytes(), group.streamed_rows());
      if (score < node.score) {
        node.score = score;
        node.best_group = static_cast<uint8_t>(length);
      }
    }
  }
}

}  // namespace

void estimate_groups(Graph& graph) {
  choose_no_groups(graph);
  estimate_line_buffers(graph);
  count_live_bytes(graph);
}

int32_t lowest_peak(Graph& graph, int32_t overlap_margin) {
  if (graph.nodes.size == 0) return 0;
  find_best_way(graph, overlap_margin,
                [](int32_t peak, int32_t bytes, int32_t) { return max(peak, bytes); });
  return graph.nodes[graph.nodes.size - 1].score;
}

bool choose_groups(Graph& graph, int32_t overlap_margin, int32_t limit, int32_t aim) {
  find_best_way(graph, overlap_margin, [limit, aim](int32_t cost, int32_t bytes, int32_t rows) {
    constexpr int32_t kBytesPerRow = 16;
    const int32_t penalty = max(bytes - aim, int32_t{0}) / kBytesPerRow;
    return cost == kNever || bytes > limit ? kNever : saturated(int64_t{cost} + rows + penalty);
  });
  const auto for_each_group = [&](auto visit) {
    for (int32_t last = graph.nodes.size - 1; last >= 0;) {
      const int32_t length = graph.nodes[last].best_group;
      const int32_t first = last + 1 - max(length, int32_t{1});
      visit(first, length);
      last = first - 1;
    }
  };
  bool changes = false;
  for_each_group([&](int32_t first, int32_t length) {
    changes = changes || graph.nodes[first].group_length != length;
  });
  if (!changes) return false;
  choose_no_groups(graph);
  for_each_group([&](int32_t first, int32_t length) {
    if (length != 0) set_group(graph, first, length);
  });
  return true;
}

bool choose_convolution_groups(Graph& graph, bool into_weights) {
  // Each row has a fixed cost, and micro-kernels take pixels in pairs. Narrow rows don't repay
  // that.
  constexpr int32_t kFewestColumns = 8;
  choose_no_groups(graph);
  bool any = false;
  for (int32_t first = 0; first + 1 < graph.nodes.size; ++first) {
    if (graph.nodes[first].rows < 2 || !graph.nodes[first].divisible) continue;
    const Layout start = graph.instance.layout(graph.step(first));
    if (!start.has_weights || start.output.columns < kFewestColumns) continue;
    int32_t last = first;
    for (bool open = true; open && last + 1 < min(graph.nodes.size, first + kMaxGroupSteps) &&
                           can_be_inside(graph, last, last + 1);) {
      const Node& next = graph.nodes[last + 1];
      if (!next.divisible) break;
      const Layout layout = graph.instance.layout(graph.step(last + 1));
      if (layout.has_weights && !(into_weights && next.can_accumulate)) break;
      open = layout.elementwise;
      ++last;
    }
    if (last > first) set_group(graph, first, last - first + 1);
    any = any || last > first;
    first = last;
  }
  return any;
}

void choose_no_groups(Graph& graph) {
  for (Step& step : graph.steps) step.band_rows = 1;
  for (Node& node : graph.nodes) {
    node.group_length = 0;
    node.accumulates = false;
  }
}

}  // namespace tarn
