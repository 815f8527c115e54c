#pragma once

#include "picture.h"
#include "settings.h"

namespace tarn::cli {

struct RunFiles {
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::optional<PixelRange> pixel_range;
};

void run_command(const Settings& settings, const RunFiles& files);
void inspect_command(const Settings& settings);
void bench_command(const Settings& settings);
void bench_board_command(const Settings& settings);

}  // namespace tarn::cli
