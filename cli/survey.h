// Everything that tarn::inspect says of a model, collected.
#pragma once

#include <memory>

#include "settings.h"
#include "tarn/inspect.h"

namespace tarn::cli {

// Names point into the model's bytes, or into `texts` if a board was asked.
struct Survey {
  const char* backend = "";
  ModelReport sizes;
  std::vector<TensorInfo> inputs;
  std::vector<TensorInfo> outputs;
  std::vector<OperatorReport> operators;
  std::vector<StepReport> steps;
  std::vector<std::shared_ptr<std::string>> texts;
};

Bytes read_model(const Settings& settings);

// Refuses a model that wouldn't load.
Survey survey_model(const Bytes& model, const Settings& settings);
Survey survey_on_board(const Bytes& model, const Settings& settings);

// Such as "helium: separable".
std::string describe_kernel(const OperatorReport& op);

// A line for each operator that the chosen back end passed on, with the reason.
void print_fallbacks(const Survey& survey);

// Each line of the status's message goes on a line of its own.
void require(Status status, const Settings& settings);

}  // namespace tarn::cli
