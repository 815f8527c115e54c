#include "inspect/inspection.h"

#include <algorithm>

namespace tarn::cli {

Inspection::Inspection(const Bytes& model, const Settings& chosen, const Survey& surveyed)
    : settings(chosen), survey(surveyed), stored_operators(list_stored_operators(model, chosen)) {
  std::map<int32_t, int32_t> group_numbers;
  const auto peak = std::max_element(
      survey.steps.begin(), survey.steps.end(),
      [](const StepReport& a, const StepReport& b) { return a.live_bytes < b.live_bytes; });
  for (StepReport step : survey.steps) {
    const int32_t index = step.operator_index;
    if (step.group == peak->group && index >= 0 &&
        (peak_operators.empty() || peak_operators.back() != index)) {
      peak_operators.push_back(index);
    }
    if (step.schedule == Schedule::kRows) {
      step.group = group_numbers.emplace(step.group, group_numbers.size() + 1).first->second;
    }
    bytes_moved += step.bytes_moved;
    StepReport& kept = steps[index];
    step.bytes_moved = kept.bytes_moved += step.bytes_moved;
    step.ring_rows = kept.ring_rows = std::max(kept.ring_rows, step.ring_rows);
    step.split_axis = kept.split_axis = step.parts > kept.parts ? step.split_axis : kept.split_axis;
    step.parts = kept.parts = std::max(kept.parts, step.parts);
    if (step.live_bytes >= kept.live_bytes) kept = step;
  }
  for (const OperatorReport& op : survey.operators) multiply_accumulates += op.multiply_accumulates;
}

const StepReport* Inspection::step_of(int32_t operator_index) const {
  const auto found = steps.find(operator_index);
  return found == steps.end() ? nullptr : &found->second;
}

std::optional<StoredWindow> Inspection::window_of(int32_t operator_index) const {
  if (operator_index < 0 || static_cast<size_t>(operator_index) >= stored_operators.size())
    return {};
  return stored_operators[operator_index].window;
}

}  // namespace tarn::cli
