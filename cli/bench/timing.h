// How long one inference takes.
#pragma once

#include "engine/loaded_model.h"

namespace tarn::cli {

// Whether cycles can be estimated for these settings.
bool has_cycles(const Settings& settings);

// Wrong usage if there is a clock, but no cycles for it to turn into time.
void check_clock(const Settings& settings, std::optional<double> megahertz);

// The nanoseconds of many inferences, in rising order.
std::vector<double> sample_nanoseconds(LoadedModel& model, const std::vector<Bytes>& inputs);

// In the unit that is nearest to time on a target, which is the profile's: nanoseconds on the host,
// and on a board estimated cycles, or else instructions.
struct Timing {
  uint64_t total = 0;
  Profile profile;
  bool is_in_cycles = false;
  std::optional<size_t> stack_bytes = {};  // On a board: the deeper of the load and the inference.
};

Timing time_on_random_input(const Settings& settings);

}  // namespace tarn::cli
