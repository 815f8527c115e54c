// Everything that tarn::inspect says of a model, collected.
#pragma once

#include "settings.h"
#include "tarn/inspect.h"

namespace tarn::cli {

// Names point into the model's bytes.
struct Survey {
  ModelReport sizes;
  std::vector<TensorInfo> inputs;
  std::vector<TensorInfo> outputs;
  std::vector<OperatorReport> operators;
  std::vector<StepReport> steps;
};

Bytes read_model(const Settings& settings);

// Refuses a model that wouldn't load.
Survey survey_model(const Bytes& model, const Settings& settings);

// Each line of the status's message goes on a line of its own.
void require(Status status, const Settings& settings);

}  // namespace tarn::cli
