#include "tarn/compiler/passes/passes.h"

#include "tarn/compiler/passes/editing.h"

namespace tarn {

void run_state_passes(Graph graph) {
  analyse(graph);
  if (has_operator(Builtin::kAssignVariable) && has_operator(Builtin::kConcatenation)) {
    recognise_histories(graph);
    remove_dropped_steps(graph);
  }
  coalesce_snapshots(graph);
  remove_dropped_steps(graph);
  // Tiles are copied from tensors that lie in order.
  if (!graph.program.has_tilings()) make_rings(graph);
}

void run_host_passes(Graph graph) {
  analyse(graph);
  join_table_chains(graph);
  remove_dropped_steps(graph);
  move_max_pools_up(graph);
}

}  // namespace tarn
