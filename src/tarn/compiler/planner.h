// From a program's steps to a schedule: fused groups, buffers and their places, and tiles.
#pragma once

#include "tarn/compiler/schedule/tilings.h"

namespace tarn {

class Planner {
 public:
  static constexpr int32_t kTooLarge = INT32_MAX;

  // The graph's nodes and buffers are only room to work in.
  Planner(const Graph& graph, const Options& options);

  // Each of these makes a plan, and returns the bytes of buffers that it puts in the arena.
  int32_t plan_layers();
  int32_t plan_fused(bool into_weights);  // See choose_convolution_groups.
  int32_t plan_smallest();
  // The fastest of a fixed set of plans that fits `budget`, so that a larger budget is never
  // slower. Or else the smallest plan.
  int32_t plan_within(int32_t budget);

  // Of one inference: see Graph.
  int64_t work() const { return graph_.work; }

  // Writes the latest plan into the program. Only one that has tilings needs the tiler.
  void commit(const Tiler* tiler);

  // Whether tiles would take more than this off the latest plan's time. It is for a program that
  // has banks, but no room for tilings.
  bool would_tiles_save(const Tiler& tiler, int64_t cycles);

 private:
  // One way to choose fused groups: see fused_groups.h.
  struct Choice {
    int32_t overlap_margin;
    int32_t limit;
    int32_t aim;
  };

  // The aim is this many eighths of the lowest peak. The last attempt streams more than the peak
  // calls for, which leaves smaller buffers to fit around the long-lived ones.
  struct Attempt {
    int32_t overlap_margin;
    int32_t eighths;
  };
  static constexpr Attempt kAttempts[] = {{1, 8}, {4, 8}, {16, 8}, {4, 10}, {16, 5}};

  Choice choice_for(const Attempt& attempt);
  // Sets the groups and their bands.
  void choose(const Choice& choice);
  int32_t plan_groups(const Choice& choice);
  int32_t place();
  int32_t place_without_banks();
  int32_t place_in_arena();
  void place_in_banks();

  Graph graph_;
  const Options& options_;
  bool leaves_room_for_tiles_;
};

}  // namespace tarn
