#include "settings.h"

#include <fmt/ranges.h>

namespace tarn::cli {
namespace {

const Backend& backend_for(const Settings& settings) {
  // The arena's layout depends on the back end alone, and devices use the portable one.
  std::vector<const Backend*> choices{&portable_backend()};
  if (settings.target == "host") {
    choices.clear();
    while (const Backend* backend = backend_at(choices.size())) choices.push_back(backend);
  }
  std::vector<std::string> names;
  for (const Backend* backend : choices) {
    if (settings.backend.empty() || settings.backend == name_of(*backend)) return *backend;
    names.emplace_back(name_of(*backend));
  }
  throw UsageError(fmt::format(
      "the back end '{}' is not available on {}: choose from {}", settings.backend,
      settings.target == "host" ? "this machine" : settings.target, fmt::join(names, ", ")));
}

}  // namespace

std::vector<std::string> target_names() {
  return {"host", "cortex-m0", "cortex-m4", "cortex-m55", "rv32", "rv32v", "xtensa"};
}

Options Settings::options() const {
  Options options;
  options.plan = plan.value_or(arena_bytes ? Plan::kFastestThatFits : Plan::kSpeed);
  options.backend = &backend_for(*this);
  options.row_fed = row_fed;
  for (size_t bank = 0; bank < fast_memory.size(); ++bank) {
    options.fast_memory[bank].bytes = fast_memory[bank];
  }
  return options;
}

}  // namespace tarn::cli
