// The options that every subcommand takes.
#pragma once

#include <optional>

#include "support/common.h"
#include "tarn/base/options.h"
#include "tarn/workers.h"

namespace tarn::cli {

struct Settings {
  std::string model_path;
  std::string signature;            // Empty: the first subgraph.
  std::vector<Shape> input_shapes;  // For the first inputs. Rank 0: as stored.
  std::string backend;              // Empty: the fastest.
  std::string target = "host";
  std::string stands_in_for;  // The chip or core that the user named, if that is not the target.
  std::optional<Plan> plan;
  std::optional<size_t> arena_bytes;
  std::optional<size_t> flash_budget;
  std::vector<size_t> fast_memory;  // The size of each bank.
  uint32_t cache_line_bytes = 0;
  uint32_t slow_memory_cycles = kPsramCycles;
  Workers workers{1, nullptr};  // With no hook, which is enough to plan.
  bool row_fed = false;
  bool bind_inputs = false;
  bool bind_outputs = false;
  bool compiled = false;  // On the host, ahead of time.
  bool json = false;
  bool small_code = false;              // Less flash, and more instructions.
  std::vector<int32_t> extra_outputs;   // Tensors that follow the model's own outputs.
  uint32_t max_iterations = 1'000'000;  // Of all the loops in one inference. 0: no limit.

  // For emulated boards.
  double timeout_seconds = 120;
  std::string firmware_path;                   // Empty: the runner.
  std::optional<size_t> firmware_arena_bytes;  // Instead of the size that was planned.

  int32_t cores() const { return workers.count; }
  bool on_host() const { return target == "host"; }

  // Fast banks get only their sizes. The back end is null if only the board has it.
  Options options() const;
  // The same, with another target's fastest back end unless they ask for the portable one.
  Settings for_target(const std::string& name) const;
  std::string backend_name() const;
  // False for a back end that only its own processor has.
  bool can_plan_here() const;
  bool on_microcontroller() const;
  bool has_limits() const { return arena_bytes || flash_budget; }
  size_t budget() const { return arena_bytes.value_or(SIZE_MAX); }
};

// "host", then the boards.
std::vector<std::string> target_names();

// The boards that firmware runs on with no operating system. A host can plan for them by itself.
std::vector<std::string> microcontroller_names();

}  // namespace tarn::cli
