// Everything that tarn::inspect says of a model, collected.
#pragma once

#include <memory>

#include "aot/compile.h"
#include "settings.h"
#include "tarn/api/inspect_plan.h"
#include "tarn/base/builtin.h"
#include "tarn/compiler/tflite/model.h"

namespace tarn::cli {

struct SurveyedOperator : OperatorReport {
  std::vector<OperandReport> inputs;
  std::vector<OperandReport> outputs;

  bool is(Builtin builtin) const { return code == static_cast<int32_t>(builtin); }
};

// Names point into the model's bytes, into `compilation`, or into `texts` if a board was asked.
struct Survey {
  const char* backend = "";
  size_t model_bytes = 0;
  PlanReport sizes;
  std::vector<TensorInfo> inputs;
  std::vector<TensorInfo> outputs;
  // The tensor indices of those two.
  std::vector<int32_t> input_indices;
  std::vector<int32_t> output_indices;
  // For each input: itself, or what the model quantises it to first.
  std::vector<TensorInfo> calibrations;
  int32_t main_subgraph = 0;
  std::vector<SurveyedOperator> operators;  // In the order of their indices, each once.
  std::vector<StepReport> steps;
  std::vector<std::shared_ptr<std::string>> texts;
  std::shared_ptr<const aot::Compilation> compilation;  // With --compiled.

  // An operator's operands come before it.
  void add(const OperandReport& operand);
  void add(const OperatorReport& op);

 private:
  SurveyedOperator next_;
};

// The library won't load the model.
struct RefusedModel : Refusal {
  RefusedModel(const std::string& path, std::vector<std::string> causes);

  std::vector<std::string> problems;  // Printable.
};

// Selects the subgraph that the settings run, or else the first, and gives its index.
int32_t select_main_subgraph(Model& model, const Settings& settings);

Bytes read_model(const Settings& settings);

// Refuses a model that wouldn't load.
Survey survey_model(const Bytes& model, const Settings& settings);
Survey survey_on_host(const Bytes& model, const Settings& settings, const Options& options);
Survey survey_on_board(const Bytes& model, const Settings& settings);

// "input 0 'image': int8 [1, 32, 20, 1], scale 0.00392157, zero point -128"
std::string describe_port(std::string_view role, size_t index, const TensorInfo& tensor);

// Its first output, or nothing if it has none.
std::string describe_result(const SurveyedOperator& op);

// Such as "helium: separable".
std::string describe_kernel(const OperatorReport& op);

// A line for each reason that the chosen back end had to decline operators.
std::vector<std::string> describe_fallbacks(const Survey& survey);

// Each line of the status's message is a problem of a RefusedModel.
void require(Status status, const Settings& settings);

}  // namespace tarn::cli
