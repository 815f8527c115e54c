// Which tensors a run gives: the model's outputs, or others that the user names.
#pragma once

#include "commands.h"
#include "engine/engine.h"

namespace tarn::cli {

struct Chosen {
  size_t output;     // Its place among the engine's outputs.
  std::string role;  // "output" or "tensor".
  size_t number;     // Among the model's outputs, or its tensors.
};

struct Selection {
  std::unique_ptr<Engine> engine;
  std::vector<Chosen> results;
  std::vector<Chosen> dumped;

  const TensorInfo& tensor(const Chosen& chosen) const {
    return engine->survey().outputs[chosen.output];
  }
  std::vector<TensorInfo> result_tensors() const;
};

Selection select_tensors(const Settings& settings, const RunOptions& options);

}  // namespace tarn::cli
