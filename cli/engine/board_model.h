// A model that runs on an emulated board.
#pragma once

#include "cycles/estimate.h"
#include "engine/engine.h"
#include "runner/protocol.h"

namespace tarn::cli {

struct BoardResult {
  board::Reply reply;
  std::vector<Bytes> outputs;
  Profile profile;
  std::optional<CycleEstimate> cycles = {};
  std::string why_no_cycles = {};  // If they were asked for.
};

class BoardModel : public Engine {
 public:
  // Refuses a model that wouldn't load.
  explicit BoardModel(Settings settings);

  const Survey& survey() const override { return survey_; }
  Inference run_steps(const InputSteps& steps) override;
  Profile profile(const std::vector<Bytes>& inputs) override { return measure(inputs).profile; }

  BoardResult measure(const std::vector<Bytes>& inputs) const;
  // Slower, and only for kCyclesTarget. The rest of the result comes even if the estimate can't.
  BoardResult measure_with_cycles(const std::vector<Bytes>& inputs) const;

 private:
  const Bytes& payload() const { return settings_.compiled ? compiled_ : model_; }
  board::Request request_with(uint32_t profile_entries) const;
  BoardResult result_of(Bytes reply, size_t step_count, uint32_t profile_entries) const;

  const Settings settings_;
  board::Request request_;
  Bytes model_;
  Survey survey_;
  Bytes compiled_;  // What the firmware gets in place of the model, with --compiled.
};

}  // namespace tarn::cli
