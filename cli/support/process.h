// Runs another program under a time limit.
#pragma once

#include <filesystem>

#include "support/common.h"

namespace tarn::cli {

struct Outcome {
  bool succeeded = false;
  bool timed_out = false;
  std::string output;  // Its standard output and error together, without the last newline.
};

// At the time limit the program is killed, with all that it started.
Outcome run_process(const std::vector<std::string>& command, const std::filesystem::path& folder,
                    double limit_seconds);

}  // namespace tarn::cli
