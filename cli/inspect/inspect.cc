// `tarn inspect`: gathers the facts.
#include <algorithm>

#include "commands.h"
#include "engine/firmware_build.h"
#include "export/build_options.h"
#include "inputs/inputs.h"
#include "inspect/inspection.h"
#include "support/files.h"
#include "support/terminal.h"

namespace tarn::cli {
namespace {

std::optional<size_t> arena_for(const Bytes& model, Settings settings, Plan plan) {
  settings.plan = plan;
  settings.arena_bytes.reset();
  try {
    return survey_model(model, settings).sizes.arena_bytes;
  } catch (const Refusal&) {
    return {};
  }
}

std::vector<TargetCosts> plan_for_targets(const Bytes& model, const Settings& settings) {
  std::vector<TargetCosts> targets;
  for (const std::string& name : target_names()) {
    const Settings there = settings.for_target(name);
    // Planning for such a target takes its emulator.
    if (!there.can_plan_here() && name != settings.target) continue;
    const std::string backend = there.backend_name();
    const auto alike = std::find_if(targets.begin(), targets.end(), [&](const TargetCosts& costs) {
      return costs.backend == backend;
    });
    TargetCosts costs =
        alike != targets.end() ? *alike : TargetCosts{"",
                                                      backend,
                                                      arena_for(model, there, Plan::kSpeed),
                                                      arena_for(model, there, Plan::kMemory),
                                                      {},
                                                      {}};
    costs.target = name;
    targets.push_back(costs);
  }
  return targets;
}

void measure_flash_of(const Bytes& model, const Settings& settings, TargetCosts& costs) {
  if (settings.compiled) {
    const CompiledFolder folder = compile_to_source(model, settings, "model");
    costs.flash_bytes = measure_compiled(settings.target, folder);
    costs.code_bytes = *costs.flash_bytes - folder.survey.compilation->image.flash_bytes();
  } else {
    costs.code_bytes = measure_code(settings.target,
                                    format_build_options(plan_variants(model, settings), settings));
    costs.flash_bytes = *costs.code_bytes + model.size();
  }
}

// For the chosen target, or else for each microcontroller whose tools are installed.
void measure_flash(const Bytes& model, const Settings& settings,
                   std::vector<TargetCosts>& targets) {
  const std::vector<std::string> names =
      settings.on_host() ? microcontroller_names() : std::vector{settings.target};
  Progress progress(names.size());
  size_t tried = 0;
  size_t failed = 0;
  for (TargetCosts& costs : targets) {
    if (std::count(names.begin(), names.end(), costs.target) == 0) continue;
    progress.show(tried++, "compiling for " + costs.target);
    try {
      measure_flash_of(model, settings.for_target(costs.target), costs);
    } catch (const Refusal& refusal) {
      if (++failed == names.size()) throw;
      progress.wipe();
      print_error(refusal.what());
    }
  }
}

void write_page(const Inspection& inspection, const std::string& path) {
  std::optional<Profile> profile;
  std::string why_not;
  try {
    profile = open_engine(inspection.settings)->profile(random_inputs(inspection.survey.inputs));
  } catch (const Refusal& refusal) {
    why_not = refusal.what();
    print_error("the page shows multiply-accumulates instead of a profile: " + why_not);
  }
  const std::string page = format_page(inspection, profile, why_not);
  if (path.empty()) return fmt::print("{}", page);
  write_files({{path, bytes_of(page)}});
}

}  // namespace

Inspection::Inspection(const Settings& chosen, const Survey& surveyed)
    : settings(chosen), survey(surveyed) {
  std::map<int32_t, int32_t> group_numbers;
  const auto peak = std::max_element(
      survey.steps.begin(), survey.steps.end(),
      [](const StepReport& a, const StepReport& b) { return a.live_bytes < b.live_bytes; });
  for (StepReport step : survey.steps) {
    const int32_t index = step.operator_index;
    if (step.group == peak->group && index >= 0 &&
        (peak_operators.empty() || peak_operators.back() != index)) {
      peak_operators.push_back(index);
    }
    if (step.schedule == Schedule::kRows) {
      step.group = group_numbers.emplace(step.group, group_numbers.size() + 1).first->second;
    }
    bytes_moved += step.bytes_moved;
    StepReport& kept = steps[index];
    step.bytes_moved = kept.bytes_moved += step.bytes_moved;
    step.ring_rows = kept.ring_rows = std::max(kept.ring_rows, step.ring_rows);
    step.split_axis = kept.split_axis = step.parts > kept.parts ? step.split_axis : kept.split_axis;
    step.parts = kept.parts = std::max(kept.parts, step.parts);
    if (step.live_bytes >= kept.live_bytes) kept = step;
  }
  for (const OperatorReport& op : survey.operators) multiply_accumulates += op.multiply_accumulates;
}

const StepReport* Inspection::step_of(int32_t operator_index) const {
  const auto found = steps.find(operator_index);
  return found == steps.end() ? nullptr : &found->second;
}

void inspect_command(const Settings& settings, const InspectOptions& options) {
  settings.options();  // Wrong usage comes before any refusal.
  const std::vector<std::string> boards = microcontroller_names();
  if (options.measure_flash && !settings.on_host() &&
      std::count(boards.begin(), boards.end(), settings.target) == 0) {
    throw UsageError(
        fmt::format("--flash is for microcontrollers, and {} is not one", settings.target));
  }
  if (settings.small_code && !options.measure_flash && !settings.compiled) {
    throw UsageError("--small requires --flash or --compiled");
  }
  const bool page_to_file = options.html_path && !options.html_path->empty();
  if (options.html_path && !page_to_file && settings.json)
    throw UsageError("with --json, --html needs a file");
  if (page_to_file) check_outputs({*options.html_path}, {settings.model_path});

  const Bytes model = read_model(settings);
  const Survey survey = survey_model(model, settings);
  Inspection inspection(settings, survey);
  inspection.targets = plan_for_targets(model, settings);
  if (options.measure_flash) measure_flash(model, settings, inspection.targets);

  if (options.html_path) write_page(inspection, *options.html_path);
  if (settings.json) print_json(inspection);
  if (!settings.json && !options.html_path) print_text(inspection);
}

}  // namespace tarn::cli
