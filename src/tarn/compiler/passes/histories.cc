// Converters write a history in two ways, which differ in when the oldest rows go:
//
//   window = join(read(v), new)          window = join(tail(read(v)), new)
//   assign(v, tail(window))              assign(v, window)
#include "tarn/compiler/passes/editing.h"
#include "tarn/compiler/passes/passes.h"
#include "tarn/kernels/movement/join.h"
#include "tarn/kernels/movement/strided_copy.h"
#include "tarn/kernels/sequence/variables.h"

namespace tarn {
namespace {

struct History {
  Step* read = nullptr;
  Step* join = nullptr;
  Step* tail = nullptr;
  bool trims_first = false;
};

Source input_of(const Graph& graph, const Step& step, int32_t index = 0) {
  return graph.program.inputs(step)[index];
}

bool has_one_reader(const Graph& graph, const Step& step) {
  const Node& node = graph.nodes[step.first_output];
  return node.reader_count == 1 && node.last_reader < graph.nodes.size;
}

Step* tail_that_gives(const Graph& graph, Source source) {
  Step* const step = producer_of(graph, source, kCopyKernel);
  return step != nullptr && params_of<CopyParams>(graph, *step).takes_tail() ? step : nullptr;
}

// Follows an assignment back to the variable's one other use.
bool find_history(const Graph& graph, const Step& assignment, History* history) {
  const int32_t variable = input_of(graph, assignment, 1).index();
  const Node& node = graph.nodes[variable];
  if (!graph.values[variable].is_variable() || node.reader_count != 2 ||
      node.last_reader == graph.nodes.size) {
    return false;
  }
  History& h = *history;
  Source source = input_of(graph, assignment);
  h.tail = tail_that_gives(graph, source);
  h.trims_first = h.tail == nullptr;
  h.join = producer_of(graph, h.trims_first ? source : input_of(graph, *h.tail), kJoinKernel);
  if (h.join == nullptr) return false;
  source = input_of(graph, *h.join);
  if (source.index() == input_of(graph, *h.join, 1).index()) return false;
  if (h.trims_first) {
    h.tail = tail_that_gives(graph, source);
    if (h.tail == nullptr || !has_one_reader(graph, *h.tail)) return false;
    source = input_of(graph, *h.tail);
  }
  h.read = producer_of(graph, source, kSnapshotKernel);
  if (h.read == nullptr || input_of(graph, *h.read).index() != variable ||
      !has_one_reader(graph, *h.read)) {
    return false;
  }
  for (const Step* step = h.read; step != &assignment; ++step) {
    if (graph.control(*step) != nullptr) return false;
  }
  const auto& join = params_of<JoinParams>(graph, *h.join);
  return join.rows * join.groups == 1 && !join.continues;
}

// The new rows would take room for good, where now they take it only for a moment.
bool is_worth_its_room(const Graph& graph, const History& history) {
  constexpr int32_t kNegligibleBytes = 256;
  const auto& join = params_of<JoinParams>(graph, *history.join);
  const int32_t added = join.spans[1].size();
  return history.trims_first || added <= join.spans[0].size() ||
         added * history.join->input_bytes[1] <= kNegligibleBytes;
}

void rewrite(Graph& graph, const History& history, Step& assignment) {
  const JoinParams join = params_of<JoinParams>(graph, *history.join);
  const int32_t value = input_of(graph, assignment, 1).index();
  for (Variable& variable : writable(graph.program.variables())) {
    if (variable.value == value) variable.room_bytes = join.width * size_of(variable.type);
  }
  replace_uses(graph, history.join->first_output, value);

  // The assignment moves up to where the join was, and takes only the new rows.
  params_of<AppendParams>(graph, assignment) = {join.spans[1].size(), join.width};
  writable(graph.program.inputs(assignment))[0] = input_of(graph, *history.join, 1);
  history.join->kernel = assignment.kernel;
  history.join->params = assignment.params;
  drop(assignment);
  drop(*history.read);
  if (has_one_reader(graph, *history.tail)) drop(*history.tail);
}

}  // namespace

void recognise_histories(Graph& graph) {
  for (Step& step : graph.steps) {
    History history;
    if (is_assignment(graph, step) && find_history(graph, step, &history) &&
        is_worth_its_room(graph, history)) {
      rewrite(graph, history, step);
    }
  }
}

}  // namespace tarn
