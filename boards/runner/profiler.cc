#include "runner/profiler.h"

#include "common/measure.h"

namespace tarn::board {

Profiler::Profiler(Span<uint64_t> totals) : totals_(totals) {
  // Two switches with nothing between them show what a switch costs.
  totals_[0] = 0;
  switch_to(-1);
  stop();
  overhead_ = totals_[0];
  for (uint64_t& total : totals_) total = 0;
  first_label_ = kProfileLabels;
}

TARN_NOINLINE void Profiler::switch_to(int32_t operator_index) {
  const uint64_t now = read_counter();
  if (current_ != kNobody && current_ + 1 < totals_.size) {
    totals_[current_ + 1] +=
        max(instructions_between(since_, now) - overlapped_instructions, overhead_) - overhead_;
    label_last_interval(first_label_ + current_ + 1);
  }
  current_ = operator_index;
  overlapped_instructions = 0;
  since_ = read_counter();
}

}  // namespace tarn::board
