#include "tarn/compiler/planner.h"

#include "tarn/compiler/memory/buffers.h"
#include "tarn/compiler/schedule/bands.h"
#include "tarn/compiler/schedule/fused_groups.h"
#include "tarn/compiler/schedule/stages.h"
#include "tarn/compiler/schedule/tiles.h"

namespace tarn {
namespace {

// The smallest plan accepts 2% more memory for each 1% of time saved, up to 25% more memory.
constexpr int64_t kTimePerMemory = 2;
constexpr int32_t kMaxDelay = kWholeTime / 8;

}  // namespace

Planner::Planner(const Graph& graph, int32_t cache_line_bytes)
    : graph_(graph), cache_line_bytes_(cache_line_bytes) {
  analyse(graph_);
}

int32_t Planner::plan_layers() {
  choose_no_groups(graph_);
  return place();
}

int32_t Planner::plan_fused(bool into_weights) {
  if (choose_convolution_groups(graph_, into_weights)) {
    // Here memory counts for little: a line buffer as large as the largest tensor is worth an
    // eighth of the inference's time.
    int32_t largest = 0;
    for (const Node& node : graph_.nodes) largest = max(largest, node.bytes);
    choose_bands(graph_, int64_t{8} * largest);
  }
  return place();
}

int32_t Planner::plan_groups(int32_t overlap_margin, int32_t limit) {
  choose_groups(graph_, overlap_margin, limit);
  choose_bands(graph_, kTimePerMemory * limit);
  return place();
}

int32_t Planner::limit_for(const Attempt& attempt) {
  const int64_t lowest = lowest_peak(graph_, attempt.overlap_margin);
  return static_cast<int32_t>(
      min<int64_t>(lowest + lowest * attempt.extra_eighths / 8, INT32_MAX - 1));
}

// Fused groups are chosen by estimates, so only placing them shows which choice is best, and
// whether any is better than layers.
int32_t Planner::plan_smallest() {
  int32_t bytes = plan_layers();
  int64_t least_cost = bytes;
  const Attempt* best = nullptr;
  const Attempt* placed = nullptr;
  estimate_groups(graph_);
  for (const Attempt& attempt : kAttempts) {
    const int32_t limit = limit_for(attempt);
    if (!choose_groups(graph_, attempt.overlap_margin, limit)) continue;
    const int32_t delay = choose_bands(graph_, kTimePerMemory * limit);
    placed = &attempt;
    bytes = place();
    const int64_t cost = bytes + bytes * kTimePerMemory * min(delay, kMaxDelay) / kWholeTime;
    if (cost < least_cost) {
      least_cost = cost;
      best = &attempt;
    }
  }
  if (best == placed) return bytes;
  return best == nullptr ? plan_layers() : plan_groups(best->overlap_margin, limit_for(*best));
}

int32_t Planner::plan_within(int32_t budget) {
  constexpr int32_t kMaxLimits = 3;
  int32_t bytes = plan_layers();
  if (bytes <= budget) return bytes;
  estimate_groups(graph_);
  for (const auto [overlap_margin, extra_eighths] : kAttempts) {
    if (extra_eighths != 0) continue;  // The budget sets the limit here.
    const int32_t lowest = lowest_peak(graph_, overlap_margin);
    int32_t limit = budget;
    for (int32_t tried = 0; tried < kMaxLimits && limit > lowest; ++tried) {
      bytes = plan_groups(overlap_margin, limit);
      if (bytes <= budget) return bytes;
      limit -= max(bytes - budget, (limit - lowest) / 4);
    }
  }
  return plan_smallest();
}

// If all the buffers fit, they all live in fast memory. Otherwise half of the largest bank is kept
// free for the tiles of those that don't.
void Planner::place_in_banks() {
  const FastMemory& fast = *graph_.instance.fast_memory();
  for (int32_t share = 1; share <= 2; ++share) {
    for (int32_t bank = 0; bank < kMaxFastBanks; ++bank) {
      unplace_buffers(graph_.buffers, bank_space(bank));
    }
    for (int32_t bank = 0; bank < kMaxFastBanks; ++bank) {
      const int32_t capacity =
          fast.bank_bytes[bank] / (bank == graph_.program.staging_bank ? share : 1);
      if (capacity > 0) place_buffers(graph_.buffers, bank_space(bank), capacity);
    }
    if (all_placed(graph_.buffers)) return;
  }
}

int32_t Planner::place() {
  list_buffers(graph_);
  if (graph_.program.has_fast_memory()) place_in_banks();
  const int32_t bytes = place_buffers(graph_.buffers, Space::kArena, kMaxBytes);
  return all_placed(graph_.buffers) ? bytes : kTooLarge;
}

void Planner::plan_all_tiles() {
  const Program& program = graph_.program;
  // The groups are chosen, so each node's score is free to say how far the bank is in use then.
  for (Node& node : graph_.nodes) node.score = 0;
  for (const Buffer& buffer : graph_.buffers) {
    if (buffer.offset == Buffer::kUnplaced || buffer.space != bank_space(program.staging_bank))
      continue;
    for (int32_t time = buffer.first; time <= min<int32_t>(buffer.last, graph_.nodes.size - 1);
         ++time) {
      int32_t& used = graph_.nodes[time].score;
      used = max(used, buffer.offset + buffer.bytes);
    }
  }
  const int32_t bank_bytes = graph_.instance.fast_memory()->bank_bytes[program.staging_bank];
  for (int32_t index = 0; index < graph_.steps.size; ++index) {
    const Step& step = graph_.steps[index];
    const Node& node = graph_.nodes[step.first_output];
    const bool streamed = graph_.nodes[node.time].group_length != 0;
    writable(program.tilings())[index] =
        streamed ? Tiling{}
                 : plan_tiles(tile_job(graph_.instance, step), {node.score, bank_bytes},
                              cache_line_bytes_);
  }
}

void Planner::commit() {
  assign_addresses(graph_);
  if (graph_.program.has_fast_memory()) plan_all_tiles();
  write_stages(graph_);
}

}  // namespace tarn
