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

}  // namespace tarn::cli
