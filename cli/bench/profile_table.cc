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

Table profile_table(const std::vector<SurveyedOperator>& operators, const Profile& profile) {
  const double total = std::accumulate(profile.costs.begin(), profile.costs.end(), 0.0);
  Table table{
      {{"#", true}, {"operator"}, {"output"}, {"kernel"}, {profile.unit, true}, {"share", true}}};
  for (const OperatorReport& op : operators) {
    const uint64_t cost = profile.of(op.index);
    table.rows.push_back({op.index < 0 ? "" : std::to_string(op.index), printable(op.name),
                          describe(op.output), describe_kernel(op), with_commas(cost),
                          fmt::format("{:.1f}%", total == 0 ? 0.0 : 100.0 * cost / total)});
  }
  return table;
}

}  // namespace tarn::cli
