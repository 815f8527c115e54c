#include "run/selection.h"

#include <fmt/ranges.h>

#include <map>
#include <set>

#include "support/text.h"

namespace tarn::cli {
namespace {

int32_t find_tensor(const std::string& wanted, const Survey& survey) {
  std::map<int32_t, std::string_view> names;
  for (size_t i = 0; i < survey.inputs.size(); ++i)
    names[survey.input_indices[i]] = survey.inputs[i].name;
  for (const SurveyedOperator& op : survey.operators) {
    if (op.subgraph != survey.main_subgraph) continue;
    for (const OperandReport& output : op.outputs) names[output.tensor_index] = output.tensor.name;
  }
  const std::optional<size_t> index = parse_index(wanted);
  if (index && names.count(*index) != 0) return *index;
  std::vector<int32_t> found;
  for (const auto& [tensor, name] : names) {
    if (name == wanted) found.push_back(tensor);
  }
  if (found.empty())
    refuse(
        "the model has no tensor '{}' among its inputs and results: tarn inspect gives each one's "
        "index",
        wanted);
  if (found.size() > 1) {
    refuse("several tensors are named '{}': choose from {}", wanted, fmt::join(found, ", "));
  }
  return found[0];
}

}  // namespace

std::vector<TensorInfo> Selection::result_tensors() const {
  std::vector<TensorInfo> tensors;
  tensors.reserve(results.size());
  for (const Chosen& chosen : results) tensors.push_back(tensor(chosen));
  return tensors;
}

Selection select_tensors(const Settings& settings, const RunOptions& options) {
  Selection selection{open_engine(settings), {}, {}};
  const Survey& survey = selection.engine->survey();
  for (size_t i = 0; i < survey.outputs.size() && options.tensors.empty(); ++i) {
    selection.results.push_back({i, "output", i});
  }

  Settings widened = settings;
  const auto choose = [&](int32_t tensor) {
    return Chosen{make_output(tensor, survey, widened), "tensor", static_cast<size_t>(tensor)};
  };
  for (const std::string& wanted : options.tensors) {
    selection.results.push_back(choose(find_tensor(wanted, survey)));
  }
  if (options.dump_folder) {
    std::set<int32_t> tensors(survey.input_indices.begin(), survey.input_indices.end());
    for (const SurveyedOperator& op : survey.operators) {
      if (op.subgraph != survey.main_subgraph) continue;
      for (const OperandReport& output : op.outputs) tensors.insert(output.tensor_index);
    }
    for (const int32_t tensor : tensors) selection.dumped.push_back(choose(tensor));
  }
  if (!widened.extra_outputs.empty()) selection.engine = open_engine(widened);
  return selection;
}

}  // namespace tarn::cli
