// A model that runs on an emulated board.
#pragma once

#include "engine/engine.h"
#include "runner/protocol.h"

namespace tarn::cli {

struct BoardResult {
  board::Reply reply;
  std::vector<Bytes> outputs;
  Profile profile;
};

class BoardModel : public Engine {
 public:
  // Refuses a model that wouldn't load.
  explicit BoardModel(Settings settings);

  const Survey& survey() const override { return survey_; }
  Inference run(const std::vector<Bytes>& inputs) override;
  Profile profile(const std::vector<Bytes>& inputs) override { return measure(inputs).profile; }

  BoardResult measure(const std::vector<Bytes>& inputs) const;

 private:
  BoardResult exchange(const std::vector<Bytes>& inputs, uint32_t profile_entries) const;

  const Settings settings_;
  board::Request request_;
  Bytes model_;
  Survey survey_;
};

}  // namespace tarn::cli
