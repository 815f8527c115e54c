#include "bench/profile_table.h"

#include <numeric>

#include "support/text.h"

namespace tarn::cli {

std::vector<SurveyedOperator> with_fed_rows(const Survey& survey, const Settings& settings) {
  std::vector<SurveyedOperator> operators = survey.operators;
  if (settings.row_fed) {
    SurveyedOperator& feeder = *operators.emplace(operators.begin());
    feeder.index = -1;
    feeder.name = "(fed rows)";
    feeder.output = survey.inputs[0];
  }
  return operators;
}

Table profile_table(const std::vector<SurveyedOperator>& operators, const Profile& profile,
                    const std::optional<CycleEstimate>& cycles, std::optional<double> megahertz) {
  const std::vector<uint64_t>& shared_out = cycles ? cycles->profile : profile.costs;
  const double total = std::accumulate(shared_out.begin(), shared_out.end(), 0.0);
  Table table{{{"#", true}, {"operator"}, {"output"}, {"kernel"}, {profile.unit, true}}};
  if (cycles) table.columns.push_back({"estimated cycles", true});
  if (cycles && megahertz) table.columns.push_back({"estimated ms", true});
  table.columns.push_back({"share", true});
  for (const SurveyedOperator& op : operators) {
    std::vector<std::string> row{op.index < 0 ? "" : std::to_string(op.index), printable(op.name),
                                 describe_result(op), describe_kernel(op),
                                 with_commas(profile.of(op.index))};
    const uint64_t cost = cycles ? cycles->of(op.index) : profile.of(op.index);
    if (cycles) row.push_back(with_commas(cost));
    if (cycles && megahertz)
      row.push_back(fmt::format("{:.3f}", milliseconds_of(cost, *megahertz)));
    row.push_back(fmt::format("{:.1f}%", total == 0 ? 0.0 : 100.0 * cost / total));
    table.rows.push_back(std::move(row));
  }
  return table;
}

}  // namespace tarn::cli
