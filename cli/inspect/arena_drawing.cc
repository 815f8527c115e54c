// Draws the arena over time: a bar for each operator, on top of what is there all along.
#include <algorithm>

#include "bench/profile_table.h"
#include "inspect/drawings.h"
#include "inspect/html.h"
#include "support/text.h"

namespace tarn::cli {
namespace {

constexpr double kLeft = 84;
constexpr double kTop = 22;
constexpr double kWidth = 900;
constexpr double kHeight = 220;

// 1, 2 or 5 times a power of ten, to give at most this many steps.
size_t round_step(size_t range, size_t most_steps) {
  for (size_t power = 1;; power *= 10) {
    for (const size_t factor : {1, 2, 5}) {
      if (factor * power * most_steps >= range) return factor * power;
    }
  }
}

}  // namespace

std::string draw_arena(const Inspection& inspection) {
  const PlanReport& sizes = inspection.survey.sizes;
  const std::vector<SurveyedOperator> operators =
      with_fed_rows(inspection.survey, inspection.settings);
  const size_t lasting = sizes.record_bytes + sizes.table_bytes + sizes.state_bytes;
  const auto height_of = [&](size_t bytes) { return kHeight * bytes / sizes.arena_bytes; };
  const auto y_of = [&](size_t bytes) { return kTop + kHeight - height_of(bytes); };
  const double pitch = kWidth / std::max<size_t>(operators.size(), 1);

  std::string svg = fmt::format(
      "<svg class='arena' role='img' aria-label='The arena over time' viewBox='0 0 {} {}'>\n",
      kLeft + kWidth + 4, kTop + kHeight + 40);
  for (size_t bytes = 0; bytes <= sizes.arena_bytes; bytes += round_step(sizes.arena_bytes, 5)) {
    svg += fmt::format(
        "<path class='grid' d='M{0} {1:.1f}h{2}'/><text class='soft end' x='{3}' y='{1:.1f}' "
        "dy='4'>{4}</text>\n",
        kLeft, y_of(bytes), kWidth, kLeft - 8, with_commas(bytes));
  }
  svg += fmt::format(
      "<rect class='lasting' x='{}' y='{:.1f}' width='{}' height='{:.1f}'><title>{} bytes of "
      "records, tables and state</title></rect>\n",
      kLeft, y_of(lasting), kWidth, height_of(lasting), with_commas(lasting));
  for (size_t i = 0; i < operators.size(); ++i) {
    const OperatorReport& op = operators[i];
    if (op.index >= 0 && op.index % round_step(operators.size(), 30) == 0) {
      svg += fmt::format("<text class='soft' x='{:.1f}' y='{}'>{}</text>",
                         kLeft + (i + 0.5) * pitch, y_of(0) + 16, op.index);
    }
    const StepReport* const step = inspection.step_of(op.index);
    if (step == nullptr) continue;
    const std::vector<int32_t>& peak = inspection.peak_operators;
    svg += fmt::format(
        "<rect class='{}' x='{:.2f}' y='{:.1f}' width='{:.2f}' height='{:.1f}'><title>{} {}\n{} "
        "bytes in use\n{}</title></rect>\n",
        std::binary_search(peak.begin(), peak.end(), op.index) ? "peak" : "live",
        kLeft + (i + 0.08) * pitch, y_of(lasting + step->live_bytes), 0.84 * pitch,
        height_of(step->live_bytes), op.index < 0 ? "" : std::to_string(op.index), escaped(op.name),
        with_commas(step->live_bytes), describe_schedule(*step));
  }
  return svg + fmt::format(
                   "<path class='limit' d='M{0} {1}h{2}'/><text class='end' x='{3}' y='{1}' "
                   "dy='-7'>the arena: {4} bytes</text>"
                   "<text class='soft' x='{5}' y='{6}'>operator</text></svg>",
                   kLeft, kTop, kWidth, kLeft + kWidth, with_commas(sizes.arena_bytes),
                   kLeft + kWidth / 2, y_of(0) + 35);
}

}  // namespace tarn::cli
