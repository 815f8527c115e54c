// From a program's steps to a schedule: fused groups, buffers and their places, and tiles.
#pragma once

#include "tarn/compiler/schedule/graph.h"

namespace tarn {

class Planner {
 public:
  static constexpr int32_t kTooLarge = INT32_MAX;

  // The graph's nodes and buffers are only room to work in.
  Planner(const Graph& graph, int32_t cache_line_bytes);

  // Each of these makes a plan, and returns the bytes of buffers that it puts in the arena.
  int32_t plan_layers();
  int32_t plan_fused(bool into_weights);  // See choose_convolution_groups.
  int32_t plan_smallest();
  // As little streaming as fits `budget`, or the smallest plan if nothing else does.
  int32_t plan_within(int32_t budget);

  // Writes the latest plan into the program.
  void commit();

 private:
  // One way to choose fused groups: see fused_groups.h. The limit on memory may be above the
  // lowest.
  struct Attempt {
    int32_t overlap_margin;
    int32_t extra_eighths;
  };
  static constexpr Attempt kAttempts[] = {{1, 0}, {4, 0}, {16, 0}, {4, 2}};

  int32_t plan_groups(int32_t overlap_margin, int32_t limit);
  int32_t limit_for(const Attempt& attempt);
  int32_t place();
  void place_in_banks();
  void plan_all_tiles();

  Graph graph_;
  int32_t cache_line_bytes_;
};

}  // namespace tarn
