#include "export/self_test.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "engine/loaded_model.h"
#include "export/code.h"
#include "inputs/inputs.h"
#include "tarn/base/builtin.h"

namespace tarn::cli {
namespace {

struct Trial {
  std::vector<Bytes> patterns;  // Each repeats to fill its input.
  std::vector<Bytes> outputs;
};

Trial run_trial(LoadedModel& model, std::vector<Bytes> patterns) {
  std::vector<Bytes> inputs;
  for (size_t i = 0; i < patterns.size(); ++i) {
    Bytes& input = inputs.emplace_back(model.survey().inputs[i].bytes);
    for (size_t at = 0; at < input.size(); ++at) input[at] = patterns[i][at % patterns[i].size()];
  }
  return {std::move(patterns), model.run(inputs).outputs};
}

size_t count_distinct_values(const Survey& survey, const std::vector<Bytes>& outputs) {
  std::set<double> distinct;
  for (size_t i = 0; i < outputs.size(); ++i) {
    for (const double value : real_values(survey.outputs[i], outputs[i])) {
      if (std::isfinite(value)) distinct.insert(std::round(value * 4096));
    }
  }
  return distinct.size();
}

// A softmax that is sure of one class would hide most faults, so this takes the most varied result
// of a few.
Trial random_trial(LoadedModel& model) {
  constexpr uint32_t kTrials = 16;
  constexpr int32_t kPatternElements = 251;  // A prime, so that it doesn't line up with rows.
  Trial best;
  size_t most = 0;
  uint32_t seed = 0;
  for (uint32_t i = 0; i < kTrials; ++i) {
    std::vector<Bytes> patterns;
    for (const TensorInfo& input : model.survey().inputs) {
      patterns.push_back(
          random_elements(input, std::min(input.shape.count(), kPatternElements), ++seed));
    }
    Trial trial = run_trial(model, std::move(patterns));
    const size_t distinct = count_distinct_values(model.survey(), trial.outputs);
    if (i == 0 || distinct > most) best = std::move(trial);
    most = std::max(most, distinct);
  }
  return best;
}

// How far back ends may differ, as a share of the largest output: floats may be summed in any
// order.
double share_allowed(const Survey& survey) {
  for (const SurveyedOperator& op : survey.operators) {
    if (op.code == static_cast<int32_t>(Builtin::kQuantize) || *op.backend == '\0') continue;
    for (const OperandReport& input : op.inputs) {
      if (!input.is_constant && input.tensor.type == Type::kFloat32) return 0.0002;
    }
  }
  return 0;
}

// In the output's stored units.
float tolerance_for(const TensorInfo& tensor, const Bytes& output, double share) {
  if (share == 0 || !holds_reals(tensor)) return 0;
  double largest = 0;
  for (const double value : real_values(tensor, output)) {
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
  }
  if (tensor.type == Type::kFloat32) return static_cast<float>(share * largest);
  return static_cast<float>(std::floor(share * largest / tensor.quantization.scale) + 1);
}

}  // namespace

Fields make_self_test(const Settings& settings, const ExportOptions& options) {
  Settings plain;
  plain.model_path = settings.model_path;
  plain.backend = name_of(portable_backend());
  LoadedModel model(plain);
  const Survey& survey = model.survey();
  const Trial trial =
      options.inputs.empty()
          ? on_generated_input([&] { return random_trial(model); })
          : run_trial(model, read_inputs(options.inputs, survey, options.conversion));
  Fields fields{{"TEST_DATA", ""}, {"TEST_INPUTS", ""}, {"TEST_OUTPUTS", ""}};
  const auto add_array = [&](const char* role, size_t index, const Bytes& bytes) {
    fields["TEST_DATA"] +=
        fmt::format("const uint8_t k{}{}[] = {{\n{}\n}};\n\n", role, index, format_elements(bytes));
  };
  for (size_t i = 0; i < trial.patterns.size(); ++i) {
    add_array("Input", i, trial.patterns[i]);
    fields["TEST_INPUTS"] += fmt::format("    {{kInput{}, {}, 0}},\n", i, trial.patterns[i].size());
  }
  if (trial.patterns.empty()) fields["TEST_INPUTS"] = "    {},\n";
  const double share = share_allowed(survey);
  for (size_t i = 0; i < trial.outputs.size(); ++i) {
    add_array("Output", i, trial.outputs[i]);
    fields["TEST_OUTPUTS"] +=
        fmt::format("    {{kOutput{}, {}, {:#}F}},\n", i, trial.outputs[i].size(),
                    tolerance_for(survey.outputs[i], trial.outputs[i], share));
  }
  return fields;
}

}  // namespace tarn::cli
