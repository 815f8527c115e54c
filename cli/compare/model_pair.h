// A float model and its quantised form, which run on the same real values.
#pragma once

#include <map>

#include "commands.h"
#include "compare/comparison.h"
#include "engine/engine.h"

namespace tarn::cli {

class ModelPair {
 public:
  ModelPair(const Settings& float_settings, const Settings& quantized_settings);

  // How to read these files, one for each of the float model's inputs. They hold real values,
  // unless they are plainly the quantised model's own elements. Its scales give a picture's range.
  Survey reading(const std::vector<std::string>& paths, const InputOptions& options) const;

  size_t input_count() const { return pairing_.inputs.size(); }

  // With nothing in it yet.
  Comparison start_comparison() const;

  // Runs both on what was read for `read_as`, and adds to the comparison. If either fails, it adds
  // nothing.
  void compare(const InputSteps& steps, const Survey& read_as, const std::string& name,
               std::optional<size_t> truth, Comparison& comparison);

 private:
  // A model that also gives its inner tensors.
  struct Side {
    std::unique_ptr<Engine> engine;
    std::map<int32_t, size_t> places = {};  // Of tensors, among the engine's outputs.

    void reopen_with(Settings settings, const std::vector<int32_t>& tensors);
    const Survey& survey() const { return engine->survey(); }
    std::vector<double> values(const Inference& inference, size_t place) const;
    // Of one step. Empty if the output names no class.
    std::optional<size_t> top_class(const Inference& inference, size_t place, size_t step) const;

    std::unique_ptr<Engine> first_engine = {};  // The pairing's names point into its model.
  };

  Side float_;
  Side quantized_;
  Pairing pairing_;
};

}  // namespace tarn::cli
