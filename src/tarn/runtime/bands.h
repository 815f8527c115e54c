// Follows a fused group's row walk, for the schedules that run it.
#pragma once

#include "tarn/runtime/executor.h"
#include "tarn/runtime/row_walk.h"

namespace tarn {

// A step that accumulates reads one of its producer's rows at a time. That row is exactly the
// footprint of the task, in the step's own coordinates.
inline void read_one_row(Inference& inference, const RowTask& task) {
  View& input = inference.operands.inputs[0];
  const Region piece = inference.instance.footprint(*inference.step, 0, task.work);
  const int32_t offset = input.slot(task.first_row) * piece.count() * input.element_bytes;
  input = View::of(input.data + offset, piece, input.element_bytes);
}

// Calls run(RowTask) for each band, once the inference has its step and its operands.
template <class Run>
TARN_INLINE Status for_each_band(Inference& inference, const Stage& stage, Run run) {
  Instance& instance = inference.instance;
  const Span<const Step> steps{&instance.program->steps()[stage.first_step], stage.step_count};
  RowWalk walk(instance, steps, stage.accumulators != Stage::kNone);
  RowTask task;
  // Rows of a fed input that no window reaches are still taken, so that its source stays in step.
  for (bool drains = instance.program->has_feed_step && stage.first_step == 0;;) {
    if (!walk.next(&task)) {
      if (!drains) return {};
      drains = false;
      task.member = 0;
      task.layout = instance.layout(steps[0]);
      task.work = task.layout.whole();
      task.work.region.rows.begin = walk.rows_done(0);
      if (task.work.region.empty()) return {};
    }
    inference.begin(steps[task.member]);
    inference.set_operands(task.layout);
    if (walk.accumulates(task.member)) {
      read_one_row(inference, task);
      inference.operands.accumulators =
          instance.address(inference.step->scratch_space, stage.accumulators);
    }
    TARN_TRY(run(task));
  }
}

}  // namespace tarn
