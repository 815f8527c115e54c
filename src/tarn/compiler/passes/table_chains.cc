// Looking a value up in one table, and the result in another, is one look-up in a third.
#include "tarn/compiler/passes/editing.h"
#include "tarn/compiler/passes/passes.h"
#include "tarn/kernels/elementwise/channel_tables.h"

namespace tarn {
namespace {

// Gives `step` the work of the step before it, if both are look-ups and nothing else reads between.
void absorb(Graph& graph, Step& before, Step& step) {
  if (!graph.runs(before, kChannelTablesKernel) || !graph.runs(step, kChannelTablesKernel)) return;
  ChannelTablesParams chain = params_of<ChannelTablesParams>(graph, before);
  auto& own = params_of<ChannelTablesParams>(graph, step);
  if (!is_only_reader(graph, step, before) || chain.extent.channels != own.extent.channels ||
      chain.link_count + own.link_count > ChannelTablesParams::kMaxLinks) {
    return;
  }
  for (int32_t i = 0; i < own.link_count; ++i) chain.links[chain.link_count++] = own.links[i];
  chain.is_monotonic = chain.is_monotonic && own.is_monotonic;
  own = chain;
  writable(graph.program.inputs(step))[0] = graph.program.inputs(before)[0];
  drop(before);
}

}  // namespace

void join_table_chains(Graph& graph) {
  for (int32_t index = 1; index < graph.steps.size; ++index) {
    absorb(graph, graph.steps[index - 1], graph.steps[index]);
  }
}

}  // namespace tarn
