// Between two operators of a uint8 network, a tensor is flipped to uint8 and straight back.
#include "tarn/compiler/passes/editing.h"
#include "tarn/compiler/passes/passes.h"
#include "tarn/kernels/elementwise/flip.h"

namespace tarn {

void cancel_flips(Graph graph) {
  analyse(graph);
  for (Step& step : graph.steps) {
    if (!graph.runs(step, kFlipKernel)) continue;
    const Step* const before = producer_of(graph, graph.program.inputs(step)[0], kFlipKernel);
    const Source original = before == nullptr ? Source() : graph.program.inputs(*before)[0];
    if (!original.is_value() || original.is_view()) continue;
    replace_uses(graph, step.first_output, original.index());
    drop(step);
  }
  remove_dropped_steps(graph);
  for (Step& step : graph.steps) {
    const bool is_read = graph.nodes[step.first_output].last_reader != step.first_output;
    if (graph.runs(step, kFlipKernel) && !is_read) drop(step);
  }
  remove_dropped_steps(graph);
}

}  // namespace tarn
