// The order in which a run's rows are computed. The planner plays it through to size the rings,
// and the executor follows it, so the two can't disagree.
#pragma once

#include "tarn/plan/program.h"

namespace tarn {

// Bounds the planner's time and the walk's stack.
constexpr int32_t kLongestRun = 48;
constexpr int32_t kMostStreamedRows = UINT16_MAX;

// What a step does next: one output row, or for a step that accumulates, one input row.
struct RowTask {
  int32_t step;
  Layout layout;
  Work work;
  Range input_rows[kMaxKernelInputs];  // For one that accumulates, the first is its producer's row.
};

// How many of a consumer's terms one row of `producer` holds. 0 if it can't accumulate by rows.
int32_t terms_per_row(const Layout& consumer, const Extent& producer);

// Each row is computed only when a later step needs it, so as few as possible are held.
class RowWalk {
 public:
  RowWalk(Program& program, int32_t first, int32_t last);

  // False when the last step is complete.
  bool next(RowTask* task);

 private:
  void describe(int32_t step, RowTask* task) const;
  // A producer within the run that has yet to compute rows for the task, or -1.
  int32_t missing_producer(const RowTask& task) const;

  Program& program_;
  int32_t first_;
  int32_t last_;
  int32_t task_count_;
  int32_t terms_per_row_ = 0;
  int32_t waiting_count_ = 0;
  uint8_t waiting_[kLongestRun];  // Steps that wait for the one after them, counted from first_.
};

}  // namespace tarn
