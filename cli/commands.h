// The subcommands, each with the options that are its own.
#pragma once

#include "inputs/input_options.h"
#include "settings.h"

namespace tarn::cli {

struct DetectionOptions {
  double threshold = 0.9;
  size_t smoothing = 5;  // The steps that a score is averaged over.
};

struct RunOptions {
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  InputOptions conversion;
  std::string labels_path;
  size_t top = 5;
  std::vector<std::string> tensors;  // Indices or names, to give instead of the outputs.
  std::optional<std::string> dump_folder;
  bool sequence = false;
  std::string front_end_path;
  std::optional<size_t> feature_hop;
  DetectionOptions detection;
};

struct InspectOptions {
  std::optional<std::string> html_path;  // Empty: the standard output.
  bool measure_flash = false;
  bool lists_choices = false;
  std::optional<double> megahertz;  // The clock, to turn estimated cycles into time.
};

// The float model is the settings' own.
struct CompareOptions {
  std::string quantized_path;
  std::vector<std::string> inputs;
  InputOptions conversion;
  std::string labels_path;
  bool sequence = false;
};

struct BenchOptions {
  std::vector<std::string> inputs;  // None: random ones.
  InputOptions conversion;
  std::optional<double> megahertz;
};

struct ExportOptions {
  std::string folder;
  std::string name = "model";
  std::vector<std::string> inputs;  // For the self-test. None: random ones.
  InputOptions conversion;
  bool sequence = false;
  bool arduino = false;
};

void run_command(const Settings& settings, const RunOptions& options);
void inspect_command(const Settings& settings, const InspectOptions& options);
void compare_command(const Settings& settings, const CompareOptions& options);
void bench_command(const Settings& settings, const BenchOptions& options);
void export_command(const Settings& settings, const ExportOptions& options);

}  // namespace tarn::cli
