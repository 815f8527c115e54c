// Turns the user's files into a model's inputs.
#pragma once

#include "engine/engine.h"
#include "inputs/input_options.h"
#include "inputs/steps.h"

namespace tarn::cli {

struct Input {
  Bytes data;
  std::string done;  // What it took to make the file fit. Empty if it did as it was.
};

Input read_input(const std::string& path, size_t index, const Survey& survey,
                 const InputOptions& options);

// One file for each input. What was done to them is stated on stderr.
std::vector<Bytes> read_inputs(const std::vector<std::string>& paths, const Survey& survey,
                               const InputOptions& options);

struct Sequence {
  InputSteps inputs;            // At least one step.
  std::vector<double> seconds;  // When each step's last sample comes. Empty unless it is sound.
};

// The same, where each file holds all the steps.
Sequence read_sequence(const std::vector<std::string>& paths, const Survey& survey,
                       const InputOptions& options);

// Whether a file of this name in a folder is meant as an input.
bool has_input_extension(const std::string& path);

// `count` elements, the same on every machine for a seed. Plain integers stay 0, since they may be
// axes or indices.
Bytes random_elements(const TensorInfo& tensor, size_t count, uint32_t seed);

std::vector<Bytes> random_inputs(const std::vector<TensorInfo>& tensors);

// Runs `work`, which makes up its own input, and doesn't let the model take the blame for that.
template <class Work>
auto on_generated_input(Work work) {
  try {
    return work();
  } catch (const FailedInference& failure) {
    refuse("{}\nthat was on generated input: give a file for each of the model's inputs",
           failure.what());
  }
}

}  // namespace tarn::cli
