#include "tarn/compiler/passes/editing.h"
#include "tarn/compiler/passes/passes.h"
#include "tarn/kernels/sequence/variables.h"

namespace tarn {
namespace {

// A snapshot that is needed for longer stays, which keeps the pass linear in the steps.
constexpr int32_t kLongestLife = 256;

enum class Use : uint8_t { kNone, kReads, kUpdates };

Use use_of(const Graph& graph, const Step& step, int32_t value) {
  const Span<const Source> inputs = graph.program.inputs(step);
  int32_t last = inputs.size - 1;
  while (last >= 0 && inputs[last].index() != value) --last;
  if (last < 0) return Use::kNone;
  return last >= inputs.size - graph.instance.layout(step).updated_count ? Use::kUpdates
                                                                         : Use::kReads;
}

bool assigns(const Graph& graph, const Step& step, int32_t from, int32_t to) {
  if (!is_assignment(graph, step)) return false;
  const Span<const Source> inputs = graph.program.inputs(step);
  return inputs[0].index() == from && inputs[1].index() == to;
}

// The two can be one while nothing could tell them apart. The copy may be updated first if it is
// then assigned back, with no look at the original and no jump in between.
bool can_share(const Graph& graph, int32_t copy, int32_t original) {
  const int32_t last = min<int32_t>(graph.nodes[copy].last_reader, graph.nodes.size - 1);
  if (last - copy > kLongestLife) return false;
  bool differs = false;
  for (int32_t node = copy + 1; node <= last; ++node) {
    if (!graph.nodes[node].starts_step) continue;
    const Step& step = graph.step(node);
    if (assigns(graph, step, copy, original)) {
      differs = false;
      continue;
    }
    differs = differs || use_of(graph, step, copy) == Use::kUpdates;
    const Use use = use_of(graph, step, original);
    if (use == Use::kUpdates) return false;
    if (differs && (use == Use::kReads || graph.control(step) != nullptr)) return false;
  }
  return !differs;
}

}  // namespace

void coalesce_snapshots(Graph& graph) {
  for (Step& step : graph.steps) {
    if (step.input_count == 0) continue;
    const int32_t input = graph.program.inputs(step)[0].index();
    if (input < 0 || graph.program.inputs(step)[0].is_view()) continue;
    if (graph.runs(step, kSnapshotKernel) && can_share(graph, step.first_output, input)) {
      replace_uses(graph, step.first_output, input);
      drop(step);
    } else if (assigns(graph, step, input, input)) {
      drop(step);
    }
  }
}

}  // namespace tarn
