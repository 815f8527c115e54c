// The command line: its subcommands, their options and their help.
#pragma once

#include "commands.h"

namespace tarn::cli {

struct Arguments {
  std::string subcommand;  // Empty if none was named. The help is then on the standard error.
  Settings settings;
  // All but the subcommand's own keep their defaults.
  InspectOptions inspect;
  RunOptions run;
  CompareOptions compare;
  BenchOptions bench;
  ExportOptions exporting;
};

// Empty if it has printed the help or the version, as it was asked to. It may throw a UsageError.
std::optional<Arguments> parse_arguments(int argc, char** argv);

}  // namespace tarn::cli
