#include "settings.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "support/targets.h"

namespace tarn::cli {
namespace {

// Fastest first. Null stands for NEON.
std::vector<const Backend*> backends_of(const std::string& target) {
  if (target != "host") {
    // The arena's layout depends on the back end alone, so the host can plan with it.
    const BuiltInBackend* const device = built_in_for_target(target);
    return {device == nullptr ? nullptr : device->backend, &portable_backend()};
  }
  std::vector<const Backend*> backends;
  while (const Backend* backend = backend_at(backends.size())) backends.push_back(backend);
  return backends;
}

const char* name_or_neon(const Backend* backend) {
  return backend == nullptr ? "neon" : name_of(*backend);
}

const Backend* backend_for(const Settings& settings) {
  std::vector<std::string> names;
  for (const Backend* backend : backends_of(settings.target)) {
    names.emplace_back(name_or_neon(backend));
    if (settings.backend.empty() || settings.backend == names.back()) return backend;
  }
  throw UsageError(
      fmt::format("the back end '{}' is not available on {}: choose from {}", settings.backend,
                  settings.on_host() ? "this machine" : settings.target, fmt::join(names, ", ")));
}

}  // namespace

std::vector<std::string> target_names() {
  std::vector<std::string> names{"host"};
  for (const auto& boards : {microcontroller_names(), highway_targets()}) {
    names.insert(names.end(), boards.begin(), boards.end());
  }
  return names;
}

std::vector<std::string> microcontroller_names() {
  std::vector<std::string> names;
  for (const BuiltInBackend& row : built_in_backends()) {
    names.insert(names.end(), row.targets.begin(), row.targets.end());
  }
  std::sort(names.begin(), names.end());
  return names;
}

Settings Settings::for_target(const std::string& name) const {
  Settings other = *this;
  other.target = name;
  if (name != target) other.stands_in_for.clear();
  if (name != target && backend != name_of(portable_backend())) other.backend.clear();
  return other;
}

std::string Settings::backend_name() const { return name_or_neon(backend_for(*this)); }

bool Settings::can_plan_here() const { return backend_for(*this) != nullptr; }

bool Settings::on_microcontroller() const { return built_in_for_target(target) != nullptr; }

Options Settings::options() const {
  Options options;
  options.plan = plan.value_or(arena_bytes ? Plan::kFastestThatFits : Plan::kSpeed);
  options.backend = backend_for(*this);
  if (compiled && !can_plan_here()) {
    throw UsageError(fmt::format(
        "--compiled plans on this machine, which lacks the {} back end: add --backend portable, or "
        "leave --compiled out",
        backend_name()));
  }
  options.signature = signature.empty() ? nullptr : signature.c_str();
  options.input_shapes = input_shapes.data();
  options.input_shape_count = input_shapes.size();
  if (cores() > 1) options.workers = &workers;
  options.row_fed = row_fed;
  options.bind_inputs = bind_inputs;
  options.bind_outputs = bind_outputs;
  options.cache_line_bytes = cache_line_bytes;
  options.slow_memory_cycles = slow_memory_cycles;
  options.extra_outputs = extra_outputs.data();
  options.extra_output_count = extra_outputs.size();
  for (size_t bank = 0; bank < fast_memory.size(); ++bank) {
    options.fast_memory[bank].bytes = fast_memory[bank];
  }
  return options;
}

}  // namespace tarn::cli
