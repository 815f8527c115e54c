// What the planner knows of each step. It lives in the part of the arena that buffers use later.
#pragma once

#include "tarn/plan/placement.h"
#include "tarn/plan/program.h"

namespace tarn {

struct Node {
  // Facts of the graph.
  int32_t bytes = 0;  // Of the output in the arena: 0 if it is bound.
  int32_t rows = 0;
  int32_t row_bytes = 0;
  int32_t scratch_bytes = 0;
  int32_t table_bytes = 0;   // Only if they aren't kept.
  int32_t totals_bytes = 0;  // If it accumulates.
  int32_t last_reader = 0;   // Itself if there is none, and the step count for a model's output.
  int32_t replaceable = -1;  // A producer whose output this step's can replace, element by element.
  uint8_t reader_count = 0;  // Up to 2.
  bool bound = false;
  bool divisible = false;
  bool streams_out = true;      // Every reader can take its output row by row.
  bool can_accumulate = false;  // From its first input's rows. It can then only end a run.

  // For choosing runs.
  int32_t ring_estimate = 0;  // In bytes.
  int32_t live_before = 0;    // Bytes of earlier outputs that are still needed.
  int32_t score = 0;          // Of the best way to get through this step.
  uint8_t last_run = 0;       // On that way. 0: a whole layer.

  // Decisions.
  int32_t time = 0;             // The first step of its run.
  int32_t owner = 0;            // The first step whose output lies in the same buffer.
  int32_t fast_bytes_used = 0;  // At this time, in the staging bank.
};

struct Graph {
  Program& program;
  Span<Node> nodes;
  // Two for each step: its output, and the scratch and tables of the run that it starts.
  Span<Buffer> buffers;
  int32_t alignment;

  Buffer& output_buffer(int32_t step) const { return buffers[2 * step]; }
  Buffer& work_buffer(int32_t step) const { return buffers[2 * step + 1]; }
};

// Fills in the facts from the program's steps and ports.
void analyse(Graph& graph);

}  // namespace tarn
