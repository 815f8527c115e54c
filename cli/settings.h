// The options that every subcommand takes.
#pragma once

#include <optional>

#include "common.h"

namespace tarn::cli {

struct Settings {
  std::string model_path;
  std::string backend;  // Empty: the fastest.
  std::string target = "host";
  std::optional<Plan> plan;
  std::optional<size_t> arena_bytes;
  std::vector<size_t> fast_memory;  // The size of each bank.
  bool row_fed = false;
  bool json = false;

  // For emulated boards.
  double timeout_seconds = 120;
  std::string firmware_path;                   // Empty: the runner.
  std::optional<size_t> firmware_arena_bytes;  // Instead of the size that was planned.

  bool on_host() const { return target == "host"; }

  // Fast banks get only their sizes. The back end is null if only the board has it.
  Options options() const;
  size_t budget() const { return arena_bytes.value_or(SIZE_MAX); }
};

std::vector<std::string> target_names();

}  // namespace tarn::cli
