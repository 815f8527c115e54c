// Finds the tensors that stand for the same thing in a float model and in its quantised form.
#pragma once

#include "engine/survey.h"

namespace tarn::cli {

// A tensor of the quantised model. The indices are those of tensors in their own models.
struct Layer {
  int32_t operator_index = -1;  // -1 for an input.
  std::string name;             // The operator's, or such as "input 0".
  TensorInfo tensor;
  int32_t index = 0;
  std::optional<int32_t> float_index = {};  // Empty if the float model has nothing like it.
  std::vector<size_t> sources = {};         // The layers that it is computed from.
};

struct Pairing {
  // For each of the quantised model's inputs and outputs, the place of the float model's.
  std::vector<size_t> inputs;
  std::vector<size_t> outputs;
  // The inputs and the operators' results that hold real numbers, in order.
  std::vector<Layer> layers;
};

// Refuses models whose inputs or outputs differ in number or shape.
Pairing pair_models(const Survey& float_model, const Survey& quantized);

}  // namespace tarn::cli
