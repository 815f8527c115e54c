// A model loaded on the host, with the memory that it needs.
#pragma once

#include "engine/engine.h"
#include "tarn_workers/thread_pool.h"

namespace tarn::cli {

class LoadedModel : public Engine {
 public:
  explicit LoadedModel(Settings settings);

  Interpreter& interpreter() { return interpreter_; }
  const Survey& survey() const override { return survey_; }
  Inference run_steps(const InputSteps& steps) override;
  Profile profile(const std::vector<Bytes>& inputs) override;

  // The data must stay in place until the inference is done.
  void set_inputs(const std::vector<Bytes>& inputs);
  void invoke(void (*on_operator)(void*, int32_t) = nullptr);

 private:
  class Stopwatch;

  Status load_compiled();
  Status try_to_invoke(void (*on_operator)(void*, int32_t));

  const Settings settings_;
  Options options_;
  ThreadPool pool_;
  Workers workers_ = pool_.workers();
  Bytes model_;
  Survey survey_;
  Bytes arena_;
  Bytes constants_;  // Of a compiled model, with room to align them.
  CompiledModel compiled_{};
  std::vector<Bytes> banks_;
  std::vector<Bytes> bound_outputs_;
  const uint8_t* fed_input_ = nullptr;
  Stopwatch* stopwatch_ = nullptr;
  Interpreter interpreter_;
};

}  // namespace tarn::cli
