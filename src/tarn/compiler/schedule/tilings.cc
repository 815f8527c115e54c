#include "tarn/compiler/schedule/tilings.h"

#include "tarn/compiler/memory/buffers.h"
#include "tarn/compiler/schedule/tiles.h"
#include "tarn/runtime/rows.h"
#include "tarn/runtime/tile_pipeline.h"

namespace tarn {
namespace {

// Calls visit(a step's index, its tiles).
template <class Visit>
void for_each_tiling(Graph& graph, const Options& options, Visit visit) {
  const Program& program = graph.program;
  find_tops(graph, bank_space(program.staging_bank));
  const int32_t bank_bytes = graph.instance.fast_memory()->bank_bytes[program.staging_bank];
  for (int32_t index = 0; index < graph.steps.size; ++index) {
    const Step& step = graph.steps[index];
    const Node& node = graph.nodes[step.first_output];
    const bool is_streamed = graph.nodes[node.time].group_length != 0;
    // A concatenation whose pieces are tied has nothing to move, and its tiles would lie over them.
    const bool is_tied = node.joins_runs && graph.value_buffer(node.owner).is_tied;
    visit(index, is_streamed || is_tied
                     ? Tiling{}
                     : plan_tiles_that_pay(tile_job(graph.instance, step), {node.score, bank_bytes},
                                           static_cast<int32_t>(options.cache_line_bytes),
                                           options.slow_memory_cycles));
  }
}

int64_t cycles_saved_in_all(Graph& graph, const Options& options) {
  int64_t cycles = 0;
  for_each_tiling(graph, options, [&](int32_t step, const Tiling& tiling) {
    cycles += cycles_saved(tile_job(graph.instance, graph.steps[step]), tiling,
                           options.slow_memory_cycles);
  });
  return cycles;
}

void write_tilings(Graph& graph, const Options& options) {
  const Span<Tiling> tilings = writable(graph.program.tilings());
  for_each_tiling(graph, options,
                  [&](int32_t step, const Tiling& tiling) { tilings[step] = tiling; });
}

}  // namespace

const Tiler kTiler{
    cycles_saved_in_all, write_tilings, {TARN_STREAMING ? run_rows : nullptr, run_tiles}};

}  // namespace tarn
