#include "export/self_test.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "engine/loaded_model.h"
#include "export/code.h"
#include "inputs/generated.h"
#include "inputs/inputs.h"

namespace tarn::cli {
namespace {

struct Trial {
  size_t steps = 1;
  std::vector<Bytes> patterns;  // Each repeats to fill its input, from one step on to the next.
  std::vector<Bytes> outputs;
};

// Enough for state to show, unless the known outputs would take much flash.
size_t steps_for(const Survey& survey) {
  constexpr size_t kMaxOutputBytes = 4096;
  if (survey.sizes.state_bytes == 0) return 1;
  size_t bytes = 1;
  for (const TensorInfo& output : survey.outputs) bytes += output.bytes;
  return std::clamp<size_t>(kMaxOutputBytes / bytes, 3, 32);
}

Trial run_trial(LoadedModel& model, std::vector<Bytes> patterns, size_t steps) {
  InputSteps inputs(steps);
  for (size_t step = 0; step < steps; ++step) {
    for (size_t i = 0; i < patterns.size(); ++i) {
      Bytes& input = inputs[step].emplace_back(model.survey().inputs[i].bytes);
      for (size_t at = 0; at < input.size(); ++at) {
        input[at] = patterns[i][(step * input.size() + at) % patterns[i].size()];
      }
    }
  }
  return {steps, std::move(patterns), model.run_steps(inputs).outputs};
}

Trial given_trial(LoadedModel& model, const ExportOptions& options) {
  const Survey& survey = model.survey();
  if (!options.sequence) {
    return run_trial(model, read_inputs(options.inputs, survey, options.conversion),
                     steps_for(survey));
  }
  const InputSteps steps = read_sequence(options.inputs, survey, options.conversion).inputs;
  std::vector<Bytes> patterns(survey.inputs.size());
  for (const std::vector<Bytes>& inputs : steps) {
    for (size_t i = 0; i < inputs.size(); ++i) {
      patterns[i].insert(patterns[i].end(), inputs[i].begin(), inputs[i].end());
    }
  }
  return run_trial(model, std::move(patterns), steps.size());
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
  constexpr size_t kPatternElements = 251;  // A prime, so that it doesn't line up with rows.
  Trial best;
  size_t most = 0;
  uint32_t seed = 0;
  const size_t steps = steps_for(model.survey());
  for (uint32_t i = 0; i < kTrials; ++i) {
    std::vector<Bytes> patterns;
    for (const TensorInfo& input : model.survey().inputs) {
      patterns.push_back(
          random_elements(input, std::min(input.shape.count() * steps, kPatternElements), ++seed));
    }
    Trial trial = run_trial(model, std::move(patterns), steps);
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
    if (op.is(Builtin::kQuantize) || *op.backend == '\0') continue;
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
  plain.signature = settings.signature;
  plain.input_shapes = settings.input_shapes;
  plain.max_iterations = settings.max_iterations;
  plain.backend = name_of(portable_backend());
  LoadedModel model(plain);
  const Survey& survey = model.survey();
  const Trial trial = options.inputs.empty()
                          ? on_generated_input([&] { return random_trial(model); })
                          : given_trial(model, options);
  Fields fields{{"TEST_STEPS", std::to_string(trial.steps)},
                {"TEST_DATA", ""},
                {"TEST_INPUTS", ""},
                {"TEST_OUTPUTS", ""}};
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
        fmt::format("    {{kOutput{}, {}, {:#}F}},\n", i, survey.outputs[i].bytes,
                    tolerance_for(survey.outputs[i], trial.outputs[i], share));
  }
  return fields;
}

}  // namespace tarn::cli
