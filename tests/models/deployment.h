// A model on a pretend device, whose memories are all noise to begin with and all guarded.
#pragma once

#include <deque>
#include <optional>
#include <string>

#include "aot/compile.h"
#include "models/graph_file.h"
#include "models/mock_dma.h"
#include "models/mock_workers.h"
#include "support/expectation.h"
#include "tarn/interpreter.h"

namespace tarn::test {

// One inference: its inputs, and the oracle's outputs.
struct Sample {
  std::vector<ref::Tensor> inputs;
  std::vector<Expectation> outputs;

  // With the values that the graph's inputs have.
  explicit Sample(ref::Graph graph);
  // With new ones.
  Sample(const ref::Graph& graph, Random& random);
};

struct Settings {
  Plan plan = Plan::kSpeed;
  const Backend* backend = nullptr;
  bool row_fed = false;
  bool bind_inputs = false;
  bool bind_outputs = false;
  std::vector<size_t> bank_bytes = {};
  Copying copying = Copying::kPoisoning;
  uint32_t cache_line_bytes = 0;
  uint32_t slow_memory_cycles = UINT32_MAX;  // So that every tile that fits is worth having.
  bool compiled = false;                     // Ahead of time.
  bool small_code = false;                   // If it is compiled.
  bool skips_passes = false;                 // Likewise.
  int32_t workers = 1;
  bool has_threads = false;  // For those workers.

  std::string description() const;
};

class Deployment {
 public:
  Deployment(const Bytes& model, const Settings& settings, Random& random);

  // What a load into a roomy arena says that the plan needs. 0, and a failure, if it doesn't load.
  size_t arena_bytes_for(Plan plan);

  // It also verifies the plan.
  Status load(size_t arena_bytes, Placement placement);
  Status load(size_t arena_bytes) { return load(arena_bytes, random_placement(random_)); }
  // Into just enough for an explicit plan, and otherwise any size between the two plans'.
  Status load();

  // Hands the inputs in as the settings say, and invokes.
  Status infer(const Sample& sample, const std::function<bool()>& keep_going = {});

  // Expects an inference to give the oracle's outputs and to keep every other promise.
  void check(Sample& sample);

  const Settings& settings() const { return settings_; }
  Interpreter& interpreter() { return interpreter_; }
  // What the last load used, or said that it would need.
  size_t stated_arena_bytes() const {
    return settings_.compiled ? compilation_.report.arena_bytes : interpreter_.arena_bytes();
  }
  MockDma& dma() { return dma_; }
  const MockWorkers& workers() const { return workers_; }

  // The row that the feed refuses to give.
  void refuse_row(int row) { refused_row_ = row; }
  int rows_fed() const { return rows_fed_; }

 private:
  Options options_for(Plan plan);
  Status load_compiled(size_t arena_bytes, Placement placement);
  aot::Compilation compile(Plan plan, size_t budget);
  void verify_loaded_plan(size_t arena_bytes);
  Status hand_in(const Sample& sample);
  bool feed_row(int32_t row, void* to, size_t bytes);
  void check_output(size_t index, Expectation& expected) const;
  void check_inputs_are_intact(const Sample& sample) const;

  Settings settings_;
  Random& random_;
  Bytes model_bytes_;
  GuardedBuffer model_;
  std::deque<GuardedBuffer> banks_;
  MockDma dma_;
  MockWorkers workers_;
  std::optional<GuardedBuffer> arena_;
  Interpreter interpreter_;

  // Of a compiled model.
  aot::Compilation compilation_;
  CompiledModel compiled_{};
  std::optional<GuardedBuffer> constants_;
  std::optional<GuardedBuffer> persistent_;

  // Of the latest inference.
  std::deque<GuardedBuffer> inputs_;
  std::deque<GuardedBuffer> bound_outputs_;
  std::function<bool()> keep_going_;
  size_t row_bytes_ = 0;
  int rows_fed_ = 0;
  int refused_row_ = -1;
};

}  // namespace tarn::test
