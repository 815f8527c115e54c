// A model that runs on an emulated board.
#pragma once

#include "runner/protocol.h"
#include "survey.h"

namespace tarn::cli {

struct BoardResult {
  board::Reply reply;
  std::vector<Bytes> outputs;
  std::vector<uint64_t> profile;  // Instructions for feeding rows, then for each operator.
};

class BoardModel {
 public:
  // Refuses a model that wouldn't load.
  explicit BoardModel(const Settings& settings);

  const Survey& survey() const { return survey_; }

  BoardResult run(const std::vector<Bytes>& inputs) const { return exchange(inputs, 0); }
  BoardResult run_and_profile(const std::vector<Bytes>& inputs) const;

 private:
  BoardResult exchange(const std::vector<Bytes>& inputs, uint32_t profile_entries) const;

  const Settings& settings_;
  board::Request request_;
  Bytes model_;
  Survey survey_;
};

}  // namespace tarn::cli
