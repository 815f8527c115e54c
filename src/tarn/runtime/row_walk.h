// The order in which a fused group computes its rows. The planner simulates it to size the line
// buffers, and the executor follows it, so the two can't disagree.
#pragma once

#include "tarn/runtime/instance.h"

namespace tarn {

// Bounds the planner's time and the walk's stack.
constexpr int32_t kMaxGroupSteps = 48;
constexpr int32_t kMaxStreamedRows = UINT16_MAX;

// What a step does next: a band of output rows, or for a step that accumulates, one input row.
struct RowTask {
  int32_t member;     // The step's place in the group.
  int32_t first_row;  // For a step that accumulates, its producer's.
  Layout layout;
  Work work;

  RowTask() = default;
  // These make the layout in place. Assigning it would cost a call to memcpy for every band.
  TARN_INLINE RowTask(int32_t index, const Instance& instance, const Step& step)
      : member(index), layout(instance.layout(step)) {}
  static void* operator new(size_t /*bytes*/, RowTask* place) { return place; }
};

// How much of a consumer's reduction extent one row of `producer` holds. 0 if the consumer can't
// accumulate row by row.
int32_t reduction_per_row(const Layout& consumer, const Extent& producer);

// Each band is computed only when a later step needs one of its rows, so few are held at a time.
class RowWalk {
 public:
  // The steps each have one output, and those are consecutive values. With `accumulates`, the last
  // step takes the rows of its first input as they arrive.
  RowWalk(const Instance& instance, Span<const Step> steps, bool accumulates);

  // False when the last step is complete.
  bool next(RowTask* task);

  // The rows of one of its inputs that a task reads. For a view, they count from its value's start.
  Range input_rows(const RowTask& task, int32_t input) const;

  // Including those of the latest task.
  int32_t rows_done(int32_t member) const { return members_[member].rows_done; }

  bool accumulates(int32_t member) const { return member == last_ && reduction_per_row_ != 0; }

 private:
  struct Member {
    uint16_t rows_done;
    uint16_t needed_rows[kMaxInputViews];  // Of its producers, for its next band.
  };

  // The task that starts at `row`. Its `member` and `layout` are set already.
  void describe(RowTask* task, int32_t row) const;
  // Records how far a step's producers must be for its next task.
  void note_needs(RowTask* task);
  // A producer within the group that has yet to compute rows for the step's next task, or -1.
  int32_t missing_producer(int32_t member) const;

  const Instance& instance_;
  const Program& program_;
  const Step* steps_;
  int32_t first_value_;
  int32_t last_;
  int32_t last_rows_ = 0;
  int32_t reduction_per_row_ = 0;
  int32_t waiting_count_ = 0;
  uint8_t waiting_[kMaxGroupSteps];  // Each waits for rows from the one after it.
  Member members_[kMaxGroupSteps];
};

}  // namespace tarn
