#include "tarn/plan/rows.h"

namespace tarn {

int32_t terms_per_row(const Layout& consumer, const Extent& producer) {
  const Extent& input = consumer.inputs[0];
  if (input.count() == 0 || input.columns != consumer.terms) return 0;
  const int32_t terms = producer.row_count() / input.channels;
  const bool even = terms * input.channels == producer.row_count() && consumer.terms % terms == 0;
  return even && terms < consumer.terms ? terms : 0;
}

RowWalk::RowWalk(Program& program, int32_t first, int32_t last)
    : program_(program), first_(first), last_(last) {
  const Span<Step> steps = program.steps();
  for (int32_t step = first; step <= last; ++step) steps[step].progress = 0;
  const Layout layout = program.layout(last);
  task_count_ = layout.output.rows;
  if (steps[last].accumulates) {
    const Extent producer = program.layout(steps[last].inputs[0].index()).output;
    task_count_ = producer.rows;
    terms_per_row_ = terms_per_row(layout, producer);
  }
}

void RowWalk::describe(int32_t step, RowTask* task) const {
  const int32_t row = program_.steps()[step].progress;
  task->step = step;
  task->layout = program_.layout(step);
  const Layout& layout = task->layout;
  task->work = {layout.output.whole(), {0, layout.terms}};
  task->work.region.rows = {row, row + 1};
  const bool accumulates = step == last_ && terms_per_row_ != 0;
  if (accumulates) {
    const int32_t output_row = row * terms_per_row_ / layout.terms;
    const int32_t term = row * terms_per_row_ % layout.terms;
    task->work.region.rows = {output_row, output_row + 1};
    task->work.terms = {term, term + terms_per_row_};
  }
  for (int32_t i = 0; i < layout.input_count; ++i) {
    if (!program_.steps()[step].inputs[i].is_step()) continue;
    task->input_rows[i] =
        accumulates && i == 0 ? Range{row, row + 1} : program_.footprint(step, i, task->work).rows;
  }
}

int32_t RowWalk::missing_producer(const RowTask& task) const {
  const Span<Step> steps = program_.steps();
  int32_t missing = -1;
  for (int32_t i = 0; i < task.layout.input_count; ++i) {
    const int32_t producer = steps[task.step].inputs[i].index();
    if (producer < first_ || steps[producer].progress >= task.input_rows[i].end) continue;
    // Of two branches, serve first the one that leaves the trunk earlier, such as a shortcut: it
    // then takes the trunk's row before the other branch pushes the trunk ahead.
    const auto origin = [&](int32_t step) { return steps[step].inputs[0].index(); };
    if (missing < 0 || origin(producer) < origin(missing)) missing = producer;
  }
  return missing;
}

bool RowWalk::next(RowTask* task) {
  if (program_.steps()[last_].progress == task_count_) return false;
  int32_t step = waiting_count_ == 0 ? last_ : first_ + waiting_[--waiting_count_];
  for (;;) {
    describe(step, task);
    const int32_t producer = missing_producer(*task);
    if (producer < 0) break;
    waiting_[waiting_count_++] = static_cast<uint8_t>(step - first_);
    step = producer;
  }
  ++program_.steps()[step].progress;
  return true;
}

}  // namespace tarn
