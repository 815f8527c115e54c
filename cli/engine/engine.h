// A model that is ready to run, on the host or on an emulated board.
#pragma once

#include "engine/survey.h"

namespace tarn::cli {

// For each step, its inputs.
using InputSteps = std::vector<std::vector<Bytes>>;

struct Inference {
  std::vector<Bytes> outputs;  // Each has all the steps' data, in order.
  uint64_t bytes_moved = 0;
};

struct Profile {
  const char* unit;
  std::vector<uint64_t> costs;  // Of feeding rows, then of each operator.

  // -1 is the feeding of rows.
  uint64_t of(int32_t operator_index) const { return costs.at(operator_index + 1); }
  double share_of_largest(int32_t operator_index) const;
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
  // These two start from the state that the model has after its load.
  virtual Inference run_steps(const InputSteps& steps) = 0;
  Inference run(const std::vector<Bytes>& inputs) { return run_steps({inputs}); }
  virtual Profile profile(const std::vector<Bytes>& inputs) = 0;
};

// Names the step, if there are several.
[[noreturn]] void fail_inference(const std::string& where, size_t step, size_t step_count,
                                 std::string_view cause);

// Refuses a model that wouldn't load.
std::unique_ptr<Engine> open_engine(const Settings& settings);

// A tensor's place among the outputs of an engine that is opened with `settings`, to whose extra
// outputs this adds it if need be. `survey` is of the model with none.
size_t make_output(int32_t tensor, const Survey& survey, Settings& settings);

}  // namespace tarn::cli
