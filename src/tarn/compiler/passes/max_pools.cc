// The largest of some values is still the largest after a function that never falls. So a max pool
// can go before a MUL or an ADD by a constant for each channel, as batch normalisation leaves them,
// and those then have a fraction of the values to work on.
#include "tarn/compiler/passes/editing.h"
#include "tarn/compiler/passes/passes.h"
#include "tarn/kernels/elementwise/binary.h"
#include "tarn/kernels/elementwise/channel_tables.h"
#include "tarn/kernels/pooling/pool.h"

namespace tarn {
namespace {

bool only_takes_maxima(const Graph& graph, const Step& step) {
  if (!graph.runs(step, kPoolKernel) && !graph.runs(step, kSmallPoolKernel)) return false;
  const Reducer& reducer = params_of<PoolParams>(graph, step).reducer;
  return reducer.kind.op == FoldOp::kMax && !reducer.finishes;
}

// Fits a step to the pool's output, if it is such a function of each of the pool's channels. A
// RESHAPE between the two may have made other axes the channels.
bool fit_to_pooled(Graph& graph, const Step& step, const PoolParams& pool) {
  const Shape pooled{pool.window.batches, pool.window.y.output, pool.window.x.output,
                     pool.channels};
  if (graph.runs(step, kChannelTablesKernel)) {
    auto& tables = params_of<ChannelTablesParams>(graph, step);
    if (!tables.is_monotonic || tables.extent.channels != pool.channels) return false;
    tables.extent = extent_of(pooled);
    return true;
  }
  if (!graph.runs(step, kBinaryKernel)) return false;
  auto& function = params_of<BroadcastParams>(graph, step);
  const int32_t constants = function.broadcast.extent(1).count();
  if (!function.is_monotonic || (constants != 1 && constants != pool.channels)) return false;
  const BroadcastParams fitted{
      function.arithmetic, true, {}, Broadcast(pooled, {constants}, pooled)};
  memcpy(static_cast<void*>(&function), &fitted, fitted.used_bytes());
  return true;
}

// Exchanges two neighbouring steps, if they are such a function and a pool that alone reads it.
void move_pool_up(Graph& graph, Step& before, Step& pool) {
  if (!only_takes_maxima(graph, pool) || !is_only_reader(graph, pool, before) ||
      !fit_to_pooled(graph, before, params_of<PoolParams>(graph, pool))) {
    return;
  }
  swap(writable(graph.program.inputs(pool))[0], writable(graph.program.inputs(before))[0]);
  swap(before.first_output, pool.first_output);
  swap(before, pool);
}

}  // namespace

void move_max_pools_up(Graph& graph) {
  // Backwards, so that a pool goes up a whole chain. An exchange keeps the facts that this reads.
  for (int32_t index = graph.steps.size - 1; index > 0; --index) {
    move_pool_up(graph, graph.steps[index - 1], graph.steps[index]);
  }
}

}  // namespace tarn
