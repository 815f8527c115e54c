#include "inspect/choices.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>

#include "inspect/flash.h"
#include "support/terminal.h"

namespace tarn::cli {
namespace {

// The plainest come first, so that each result is listed under the fewest options that give it.
// What the user has settled, such as --compiled, --row-fed or --cores, holds for all of them.
std::vector<Settings> candidates(const Settings& given) {
  Settings plain = given;
  plain.plan.reset();
  plain.arena_bytes.reset();
  plain.flash_budget.reset();
  std::vector<Settings> list;
  for (const bool compiled : {false, true}) {
    if (compiled ? !given.can_plan_here() : given.compiled) continue;
    Settings fast = plain;
    fast.compiled = compiled;
    Settings fitted = fast;
    fitted.arena_bytes = given.arena_bytes;
    Settings lean = fast;
    lean.plan = Plan::kMemory;
    Settings fed = lean;
    fed.row_fed = true;
    Settings spending = fitted;
    spending.flash_budget = given.flash_budget;
    const size_t first = list.size();
    list.push_back(fast);
    if (given.arena_bytes) list.push_back(fitted);
    if (compiled && given.flash_budget) list.push_back(spending);
    list.push_back(lean);
    if (!compiled) continue;
    list.push_back(fed);
    if (!given.on_microcontroller() || given.small_code) continue;
    // Each again in small code, but for the one that spends flash.
    for (Settings small : std::vector(list.begin() + first, list.end())) {
      small.small_code = true;
      if (!small.flash_budget) list.push_back(small);
    }
  }
  return list;
}

std::optional<Choice> plan_choice(const Bytes& model, const Settings& settings) {
  try {
    const Survey survey = survey_model(model, settings);
    return Choice{settings, survey.sizes.arena_bytes, data_bytes(survey)};
  } catch (const Refusal&) {
    return {};
  }
}

auto build_of(const Choice& choice) {
  return std::tuple{choice.settings.compiled, choice.settings.small_code};
}

bool are_alike(const Choice& a, const Choice& b) {
  return build_of(a) == build_of(b) && a.settings.row_fed == b.settings.row_fed &&
         a.ram_bytes == b.ram_bytes && a.data_bytes == b.data_bytes;
}

// Feeding rows takes code of the user's own, so it has to save RAM. A flash budget has to buy more
// than the compiler spends without one.
bool is_worth_listing(const Choice& choice, const std::vector<Choice>& earlier,
                      const Settings& given) {
  const bool adds_feeding = choice.settings.row_fed && !given.row_fed;
  return std::none_of(earlier.begin(), earlier.end(), [&](const Choice& other) {
    if (build_of(other) != build_of(choice)) return false;
    return (adds_feeding && other.ram_bytes <= choice.ram_bytes) ||
           (choice.settings.flash_budget && other.ram_bytes <= choice.ram_bytes &&
            other.data_bytes >= choice.data_bytes);
  });
}

std::vector<Choice> plan_choices(const Bytes& model, const Settings& given) {
  std::vector<Choice> list;
  const auto find_alike = [&](const Choice& choice) {
    return std::find_if(list.begin(), list.end(),
                        [&](const Choice& other) { return are_alike(choice, other); });
  };
  for (const Settings& settings : candidates(given)) {
    const std::optional<Choice> choice = plan_choice(model, settings);
    if (choice && is_worth_listing(*choice, list, given) && find_alike(*choice) == list.end()) {
      list.push_back(*choice);
    }
  }

  Settings own = given;
  if (!own.compiled) own.flash_budget.reset();
  if (const std::optional<Choice> choice = plan_choice(model, own)) {
    const auto alike = find_alike(*choice);
    (alike != list.end() ? alike : list.insert(list.begin(), *choice))->is_given = true;
  }
  return list;
}

// What one choice lacks, such as a compiler, all of them do. So the first failure ends it.
template <class Measure>
void measure_each(Choices& choices, const char* what, Measure measure) {
  Progress progress(choices.list.size());
  try {
    for (size_t i = 0; i < choices.list.size(); ++i) {
      Choice& choice = choices.list[i];
      progress.show(
          i, fmt::format("measuring {} {}", what, fmt::join(options_of(choice.settings), " ")));
      measure(choice);
    }
  } catch (const Refusal& refusal) {
    choices.gaps.push_back(fmt::format("{} could not be measured: {}", what, refusal.what()));
  }
}

}  // namespace

bool Choices::fits_ram(const Choice& choice) const { return choice.ram_bytes <= given.budget(); }

Fit Choices::fit_of(const Choice& choice) const {
  const size_t least_flash = choice.flash_bytes.value_or(choice.data_bytes);
  if (!fits_ram(choice) || least_flash > given.flash_budget.value_or(SIZE_MAX)) return Fit::kNo;
  return given.flash_budget && !choice.flash_bytes ? Fit::kUnknown : Fit::kYes;
}

const Choice* Choices::as_given() const {
  const auto found =
      std::find_if(list.begin(), list.end(), [](const Choice& choice) { return choice.is_given; });
  return found == list.end() ? nullptr : &*found;
}

Fit Choices::fit_as_given() const { return as_given() == nullptr ? Fit::kNo : fit_of(*as_given()); }

const Choice* Choices::best() const {
  const auto rank = [&](const Choice& choice) {
    const Fit fit = fit_of(choice);
    return std::tuple{fit == Fit::kNo, fit == Fit::kUnknown, choice.settings.row_fed,
                      choice.timing ? choice.timing->total : UINT64_MAX};
  };
  const auto found = std::min_element(
      list.begin(), list.end(), [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
  return found == list.end() || fit_of(*found) == Fit::kNo ? nullptr : &*found;
}

const Choice* Choices::to_deploy() const {
  return fit_as_given() == Fit::kNo && best() != nullptr ? best() : as_given();
}

Choices measure_choices(const Bytes& model, const Settings& settings, bool measures_code,
                        std::optional<double> megahertz) {
  Choices choices{settings, megahertz, plan_choices(model, settings)};
  measure_each(choices, "time",
               [](Choice& choice) { choice.timing = time_on_random_input(choice.settings); });
  if (measures_code && settings.on_microcontroller()) {
    measure_each(choices, "flash", [&](Choice& choice) {
      choice.flash_bytes =
          measure_flash(model, choice.settings, optimization_of(choice.settings)).total_bytes;
    });
  }
  return choices;
}

}  // namespace tarn::cli
