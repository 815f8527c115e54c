// A model that is ready to run, on the host or on an emulated board.
#pragma once

#include "engine/survey.h"

namespace tarn::cli {

struct Inference {
  std::vector<Bytes> outputs;
  uint64_t bytes_moved = 0;
};

struct Profile {
  const char* unit;
  std::vector<uint64_t> costs;  // Of feeding rows, then of each operator.

  // -1 is the feeding of rows.
  uint64_t of(int32_t operator_index) const { return costs.at(operator_index + 1); }
};

inline size_t profile_entries(const Survey& survey) {
  return survey.operators.empty() ? 1 : survey.operators.back().index + 2;
}

class Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  virtual const Survey& survey() const = 0;
  virtual Inference run(const std::vector<Bytes>& inputs) = 0;
  virtual Profile profile(const std::vector<Bytes>& inputs) = 0;
};

// Refuses a model that wouldn't load.
std::unique_ptr<Engine> open_engine(const Settings& settings);

}  // namespace tarn::cli
