// `tarn inspect`: gathers the facts.
#include <algorithm>

#include "commands.h"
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
    TargetCosts costs = alike != targets.end()
                            ? *alike
                            : TargetCosts{"", backend, arena_for(model, there, Plan::kSpeed),
                                          arena_for(model, there, Plan::kMemory)};
    costs.target = name;
    targets.push_back(costs);
  }
  return targets;
}

// For the chosen target, or else for each microcontroller whose tools are installed.
void measure_flash_on_targets(const Bytes& model, const Settings& settings,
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
      costs.flash = measure_flash(model, settings.for_target(costs.target), Optimization::kSize);
    } catch (const Refusal& refusal) {
      if (++failed == names.size()) throw;
      progress.wipe();
      print_error(refusal.what());
    }
  }
}

void check_usage(const Settings& settings, const InspectOptions& options) {
  settings.options();
  check_clock(settings, options.megahertz);
  if (options.measure_flash && !settings.on_host() && !settings.on_microcontroller()) {
    throw UsageError(
        fmt::format("--flash is for microcontrollers, and {} is not one", settings.target));
  }
  if (settings.small_code && !options.measure_flash && !settings.compiled) {
    throw UsageError("--small requires --flash or --compiled");
  }
  if (!options.html_path) return;
  if (!options.html_path->empty())
    return check_outputs({*options.html_path}, {settings.model_path});
  if (settings.json) throw UsageError("with --json, --html needs a file");
}

// Measuring can take minutes, so a script that only asks for a plan doesn't wait for it.
bool wants_choices(const Settings& settings, const InspectOptions& options) {
  const bool is_only_a_limit = settings.flash_budget && !settings.compiled;
  if (options.lists_choices || is_only_a_limit) return true;
  return (settings.has_limits() && (!settings.json || options.html_path)) ||
         (options.megahertz && !options.html_path);
}

void write_page(const std::string& page, const std::string& path) {
  if (path.empty()) return fmt::print("{}", page);
  write_files({{path, bytes_of(page)}});
}

// It shows the model as it would be deployed.
std::string page_of(const Bytes& model, const Inspection& inspection,
                    std::optional<double> megahertz) {
  const Choice* const choice = inspection.choices ? inspection.choices->to_deploy() : nullptr;
  if (choice != nullptr && choice->timing) {
    const Survey survey = survey_model(model, choice->settings);
    Inspection deployed(model, choice->is_given ? inspection.settings : choice->settings, survey);
    deployed.targets =
        choice->is_given ? inspection.targets : plan_for_targets(model, choice->settings);
    deployed.choices = inspection.choices;
    return format_page(deployed, choice->timing, "", megahertz);
  }
  try {
    return format_page(inspection, time_on_random_input(inspection.settings), "", megahertz);
  } catch (const Refusal& refusal) {
    print_error(fmt::format("the page shows multiply-accumulates instead of a profile: {}",
                            refusal.what()));
    return format_page(inspection, {}, refusal.what(), megahertz);
  }
}

// The survey for the user's options. If only their limits stand in the way, it is of the smallest
// plan instead, which shows what takes the room.
struct Planned {
  Settings settings;
  Survey survey;
  std::optional<RefusedModel> past_limits = {};
};

Planned plan_model(const Bytes& model, const Settings& settings) {
  try {
    return {settings, survey_model(model, settings)};
  } catch (const RefusedModel& refusal) {
    if (!settings.has_limits()) throw;
    Settings unlimited = settings;
    unlimited.arena_bytes.reset();
    unlimited.flash_budget.reset();
    unlimited.plan = settings.plan.value_or(settings.arena_bytes ? Plan::kMemory : Plan::kSpeed);
    return {unlimited, survey_model(model, unlimited), refusal};
  }
}

Planned plan_or_write_refusal(const Bytes& model, const Settings& settings,
                              const InspectOptions& options) {
  try {
    return plan_model(model, settings);
  } catch (const RefusedModel& refusal) {
    if (options.html_path)
      write_page(format_refusal_page(model, settings, refusal), *options.html_path);
    throw;
  }
}

}  // namespace

void inspect_command(const Settings& settings, const InspectOptions& options) {
  check_usage(settings, options);
  const Bytes model = read_model(settings);
  const Planned planned = plan_or_write_refusal(model, settings, options);
  const bool has_choices = wants_choices(settings, options);
  if (planned.past_limits && !has_choices) throw RefusedModel(*planned.past_limits);

  Inspection inspection(model, planned.settings, planned.survey);
  inspection.targets = plan_for_targets(model, planned.settings);
  if (options.measure_flash) measure_flash_on_targets(model, planned.settings, inspection.targets);
  if (has_choices) {
    const bool measures_code =
        options.lists_choices || options.measure_flash || settings.flash_budget;
    inspection.choices = measure_choices(model, settings, measures_code, options.megahertz);
  }

  if (options.html_path)
    write_page(page_of(model, inspection, options.megahertz), *options.html_path);
  const auto print = [&](const auto& facts) {
    if (settings.json) print_json(facts);
    if (!settings.json && !options.html_path) print_text(facts);
  };
  if (!inspection.choices) return print(inspection);
  const Choices& choices = *inspection.choices;
  planned.past_limits ? print(choices) : print(inspection);
  if (settings.json) {
    for (const std::string& gap : choices.gaps) print_error(gap);
  }
  flush_output();
  if (planned.past_limits) throw RefusedModel(*planned.past_limits);
  if (choices.fit_as_given() == Fit::kNo) {
    refuse("{}: with the options given it takes more than the flash budget of {} bytes",
           settings.model_path, settings.flash_budget.value_or(0));
  }
}

}  // namespace tarn::cli
