// `tarn run --front-end`: a model that turns sound into the features of another.
#pragma once

#include "commands.h"
#include "inputs/inputs.h"

namespace tarn::cli {

// Runs the front end over the input files, and gives its results as the inputs of `model`.
Sequence compute_features(const Survey& model, const Settings& settings, const RunOptions& options);

}  // namespace tarn::cli
