#include "tarn/compiler/planner.h"

#include "tarn/compiler/memory/buffers.h"
#include "tarn/compiler/schedule/bands.h"
#include "tarn/compiler/schedule/fused_groups.h"
#include "tarn/compiler/schedule/stages.h"

namespace tarn {
namespace {

// The smallest plan accepts 2% more memory for each 1% of time saved, up to 25% more memory.
constexpr int64_t kTimePerMemory = 2;
constexpr int32_t kMaxDelay = kWholeTime / 8;
// Against plain layers it accepts only 6%, since that would be no memory plan at all.
constexpr int32_t kMaxDelayOverLayers = kWholeTime / 32;

int64_t cost_of(int32_t bytes, int32_t delay) {
  return bytes + bytes * kTimePerMemory * delay / kWholeTime;
}

}  // namespace

Planner::Planner(const Graph& graph, const Options& options)
    : graph_(graph), options_(options), leaves_room_for_tiles_(graph.program.has_tilings()) {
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

Planner::Choice Planner::choice_for(const Attempt& attempt) {
  const int32_t lowest = lowest_peak(graph_, attempt.overlap_margin);
  const auto aim =
      static_cast<int32_t>(min<int64_t>(int64_t{lowest} * attempt.eighths / 8, INT32_MAX - 1));
  return {attempt.overlap_margin, max(aim, lowest), aim};
}

void Planner::choose(const Choice& choice) {
  choose_groups(graph_, choice.overlap_margin, choice.limit, choice.aim);
  choose_bands(graph_, kTimePerMemory * choice.limit);
}

int32_t Planner::plan_groups(const Choice& choice) {
  choose(choice);
  return place();
}

// Fused groups are chosen by estimates, so only placing them shows which choice is best, and
// whether any is better than layers. Banks play no part in that, so they can only make it smaller.
int32_t Planner::plan_smallest() {
  choose_no_groups(graph_);
  const int32_t layers = place_without_banks();
  int32_t bytes = layers;
  int32_t fewest_bytes = layers;
  int32_t lowest_limit = layers;
  int64_t least_cost = INT64_MAX;
  const Attempt* best = nullptr;
  const Attempt* placed = nullptr;
  estimate_groups(graph_);
  for (const Attempt& attempt : kAttempts) {
    const Choice choice = choice_for(attempt);
    lowest_limit = min(lowest_limit, choice.limit);
    const bool has_few_gaps = fewest_bytes - lowest_limit < lowest_limit / 8;
    if (choice.aim < choice.limit && has_few_gaps) continue;
    if (!choose_groups(graph_, choice.overlap_margin, choice.limit, choice.aim)) continue;
    const int32_t delay = choose_bands(graph_, kTimePerMemory * choice.limit);
    placed = &attempt;
    bytes = place_without_banks();
    fewest_bytes = min(fewest_bytes, bytes);
    const int64_t cost = cost_of(bytes, min(delay, kMaxDelay));
    if (cost < least_cost && cost_of(bytes, min(delay, kMaxDelayOverLayers)) < layers) {
      least_cost = cost;
      best = &attempt;
    }
  }
  if (best == placed && !graph_.program.has_fast_memory()) return bytes;
  return best == nullptr ? plan_layers() : plan_groups(choice_for(*best));
}

int32_t Planner::plan_within(int32_t budget) {
  const int32_t layers = plan_layers();
  if (layers <= budget) return layers;
  estimate_groups(graph_);
  Choice best{};
  int64_t fewest_calls = INT64_MAX;
  const auto consider = [&](const Choice& choice) {
    choose(choice);
    const int64_t calls = count_calls(graph_);
    if (calls >= fewest_calls || place() > budget) return;
    fewest_calls = calls;
    best = choice;
  };
  // Limits at even steps between the layers' peak and the lowest, and then the smallest plan's own.
  constexpr int32_t kSteps = 12;
  constexpr int32_t kOverlapMargin = 4;
  const int32_t lowest = lowest_peak(graph_, kOverlapMargin);
  for (int32_t step = kSteps - 1; step > 0 && lowest < layers; --step) {
    const int32_t limit = lowest + (layers - lowest) / kSteps * step;
    if (limit <= budget) consider({kOverlapMargin, limit, limit});
  }
  for (const Attempt& attempt : kAttempts) consider(choice_for(attempt));
  return fewest_calls == INT64_MAX ? plan_smallest() : plan_groups(best);
}

// If all the buffers fit, they all live in fast memory. Otherwise half of the largest bank is kept
// free for any tiles of those that don't.
void Planner::place_in_banks() {
  const FastMemory& fast = *graph_.instance.fast_memory();
  for (int32_t share = 1; share <= (leaves_room_for_tiles_ ? 2 : 1); ++share) {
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

inline int32_t Planner::place_in_arena() {
  const int32_t bytes = place_buffers(graph_.buffers, Space::kArena, kMaxBytes);
  return all_placed(graph_.buffers) ? bytes : kTooLarge;
}

int32_t Planner::place_without_banks() {
  list_buffers(graph_);
  return place_in_arena();
}

// Fewer buffers can happen to pack less well, and then the banks stay empty.
int32_t Planner::place() {
  const int32_t without = place_without_banks();
  if (!graph_.program.has_fast_memory()) return without;
  unplace_buffers(graph_.buffers, Space::kArena);
  place_in_banks();
  const int32_t with = place_in_arena();
  return with <= without ? with : place_without_banks();
}

bool Planner::would_tiles_save(const Tiler& tiler, int64_t cycles) {
  leaves_room_for_tiles_ = true;
  place();
  assign_addresses(graph_);
  const int64_t saved = tiler.cycles_saved(graph_, options_);
  leaves_room_for_tiles_ = false;
  place();
  return saved > cycles;
}

void Planner::commit(const Tiler* tiler) {
  assign_addresses(graph_);
  if (graph_.program.has_tilings()) tiler->write_tilings(graph_, options_);
  write_stages(graph_);
}

}  // namespace tarn
