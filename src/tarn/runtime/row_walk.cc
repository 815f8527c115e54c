#include "tarn/runtime/row_walk.h"

namespace tarn {

int32_t reduction_per_row(const Layout& consumer, const Extent& producer) {
  const Extent& input = consumer.inputs[0];
  if (input.count() == 0 || input.columns != consumer.reduction_extent) return 0;
  const int32_t share = producer.row_elements() / input.channels;
  const bool even =
      share * input.channels == producer.row_elements() && consumer.reduction_extent % share == 0;
  return even && share < consumer.reduction_extent ? share : 0;
}

RowWalk::RowWalk(const Instance& instance, Span<const Step> steps, bool accumulates)
    : instance_(instance),
      program_(*instance.program),
      steps_(steps.data),
      first_value_(steps[0].first_output),
      last_(steps.size - 1) {
  TARN_ASSERT(steps.size <= kMaxGroupSteps);
  for (int32_t member = 0; member <= last_; ++member) {
    const Step& step = steps_[member];
    TARN_ASSERT(step.output_count == 1 && step.first_output == first_value_ + member);
    RowTask task(member, instance, step);
    last_rows_ = task.layout.output.rows;
    if (member == last_ && accumulates) {
      const int32_t producer = program_.inputs(step)[0].index() - first_value_;
      const Extent produced = instance.layout(steps_[producer]).output;
      last_rows_ = produced.rows;
      reduction_per_row_ = reduction_per_row(task.layout, produced);
    }
    members_[member].rows_done = 0;
    note_needs(&task);
  }
}

TARN_INLINE void RowWalk::describe(RowTask* task, int32_t row) const {
  const Layout& layout = task->layout;
  task->first_row = row;
  task->work = layout.whole();
  if (accumulates(task->member)) {
    const int32_t output_row = row * reduction_per_row_ / layout.reduction_extent;
    const int32_t first = row * reduction_per_row_ % layout.reduction_extent;
    task->work.region.rows = {output_row, output_row + 1};
    task->work.reduction = {first, first + reduction_per_row_};
  } else {
    task->work.region.rows = task->work.region.rows.piece(row, steps_[task->member].band_rows);
  }
}

Range RowWalk::input_rows(const RowTask& task, int32_t input) const {
  if (input == 0 && accumulates(task.member)) return {task.first_row, task.first_row + 1};
  const Step& step = steps_[task.member];
  const Range rows = instance_.footprint(step, input, task.work).rows;
  const Source source = program_.inputs(step).data[input];
  if (!source.is_view()) return rows;
  const int32_t row_bytes = task.layout.inputs[input].row_elements() * step.input_bytes[input];
  const int32_t skipped = source.view_offset() / row_bytes;
  return {rows.begin + skipped, rows.end + skipped};
}

void RowWalk::note_needs(RowTask* task) {
  Member& member = members_[task->member];
  const Span<const Source> inputs = program_.inputs(steps_[task->member]);
  describe(task, member.rows_done);
  for (int32_t i = 0; i < inputs.size; ++i) {
    if (inputs[i].index() < first_value_) continue;
    member.needed_rows[i] = static_cast<uint16_t>(input_rows(*task, i).end);
  }
}

TARN_INLINE int32_t RowWalk::missing_producer(int32_t member) const {
  // Of two branches, serve first the one that leaves the trunk earlier, such as a shortcut: it
  // then takes the trunk's row before the other branch pushes the trunk ahead.
  const auto origin = [this](int32_t branch) {
    const Span<const Source> inputs = program_.inputs(steps_[branch]);
    return inputs.size == 0 ? -1 : inputs[0].index();
  };
  const Span<const Source> inputs = program_.inputs(steps_[member]);
  int32_t missing = -1;
  for (int32_t i = 0; i < inputs.size; ++i) {
    if (inputs[i].index() < first_value_) continue;
    const int32_t producer = inputs[i].index() - first_value_;
    if (members_[producer].rows_done >= members_[member].needed_rows[i]) continue;
    if (missing < 0 || origin(producer) < origin(missing)) missing = producer;
  }
  return missing;
}

bool RowWalk::next(RowTask* task) {
  if (members_[last_].rows_done == last_rows_) return false;
  int32_t member = waiting_count_ == 0 ? last_ : waiting_[--waiting_count_];
  // The first member has no producer in the group.
  for (int32_t producer; member != 0 && (producer = missing_producer(member)) >= 0;) {
    waiting_[waiting_count_++] = static_cast<uint8_t>(member);
    member = producer;
  }
  const Step& step = steps_[member];
  new (task) RowTask(member, instance_, step);

  // The layout is at hand now, so this is the time to look ahead to the step's next task.
  const int32_t row = members_[member].rows_done;
  const int32_t rows = member == last_ ? last_rows_ : task->layout.output.rows;
  const int32_t end = min(row + (accumulates(member) ? 1 : step.band_rows), rows);
  members_[member].rows_done = static_cast<uint16_t>(end);
  if (end < rows && member != 0) note_needs(task);
  describe(task, row);
  return true;
}

}  // namespace tarn
