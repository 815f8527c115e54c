// The choices in words, and as a table.
#include <fmt/ranges.h>

#include <algorithm>

#include "cycles/estimate.h"
#include "inspect/choices.h"
#include "support/sizes.h"
#include "support/text.h"

namespace tarn::cli {
namespace {

std::string name_of(const Choice& choice) {
  const std::vector<std::string> options = options_of(choice.settings);
  return options.empty() ? "no options" : fmt::format("{}", fmt::join(options, " "));
}

std::string flash_of(const Choice& choice) {
  return choice.flash_bytes ? with_commas(*choice.flash_bytes)
                            : with_commas(choice.data_bytes) + " + code";
}

std::string place_of(const Settings& given) {
  return given.on_host() ? "this machine" : given.target;
}

std::string describe_limits(const Settings& given) {
  const auto amount = [](size_t bytes, const char* what) {
    const std::string size = format_size(bytes);
    return fmt::format("{} of {}", is_digits(size) ? with_commas(bytes) + " bytes" : size, what);
  };
  std::vector<std::string> limits;
  if (given.arena_bytes) limits.push_back(amount(*given.arena_bytes, "RAM"));
  if (given.flash_budget) limits.push_back(amount(*given.flash_budget, "flash"));
  return fmt::format("{} on {}", fmt::join(limits, " and "), place_of(given));
}

std::string describe_answer(const Choices& choices) {
  const std::string limits = describe_limits(choices.given);
  const Choice* const best = choices.best();
  if (best == nullptr) return fmt::format("no: it doesn't fit {}", limits);
  if (choices.fit_of(*best) == Fit::kUnknown) {
    return fmt::format("perhaps: it fits {} before its code, which was not measured", limits);
  }
  if (choices.fit_as_given() == Fit::kYes) return fmt::format("yes: it fits {}", limits);
  return fmt::format("yes, with {}: it then fits {}", name_of(*best), limits);
}

// For when nothing fits: how near each limit a choice comes.
std::vector<std::string> describe_least(const Choices& choices) {
  const auto least = [&](auto bytes_of_choice) -> const Choice& {
    return *std::min_element(
        choices.list.begin(), choices.list.end(),
        [&](const Choice& a, const Choice& b) { return bytes_of_choice(a) < bytes_of_choice(b); });
  };
  std::vector<std::string> lines;
  if (choices.given.arena_bytes) {
    const Choice& choice = least([](const Choice& c) { return c.ram_bytes; });
    lines.push_back(fmt::format("the least RAM is {} bytes, with {}", with_commas(choice.ram_bytes),
                                name_of(choice)));
  }
  if (choices.given.flash_budget) {
    const Choice& choice =
        least([](const Choice& c) { return c.flash_bytes.value_or(c.data_bytes); });
    lines.push_back(fmt::format("the least flash is {} bytes{}, with {}",
                                with_commas(choice.flash_bytes.value_or(choice.data_bytes)),
                                choice.flash_bytes ? "" : " and the code", name_of(choice)));
  }
  return lines;
}

std::string describe_fit(const Choices& choices, const Choice& choice) {
  if (!choices.fits_ram(choice)) return "no: RAM";
  const Fit fit = choices.fit_of(choice);
  return fit == Fit::kYes ? "yes" : fit == Fit::kNo ? "no: flash" : "perhaps";
}

const Timing* first_timing(const Choices& choices) {
  return choices.list.empty() || !choices.list[0].timing ? nullptr : &*choices.list[0].timing;
}

}  // namespace

std::vector<std::string> options_of(const Settings& settings) {
  std::vector<std::string> words;
  if (settings.compiled) words.emplace_back("--compiled");
  if (settings.plan) {
    words.insert(words.end(), {"--plan", settings.plan == Plan::kMemory ? "memory" : "speed"});
  }
  if (settings.arena_bytes)
    words.insert(words.end(), {"--arena", format_size(*settings.arena_bytes)});
  if (settings.flash_budget) {
    words.insert(words.end(), {"--flash-budget", format_size(*settings.flash_budget)});
  }
  if (settings.row_fed) words.emplace_back("--row-fed");
  if (settings.small_code) words.emplace_back("--small");
  return words;
}

std::string describe_time(const Timing& timing, std::optional<double> megahertz) {
  std::string text = fmt::format("{} {}", with_commas(timing.total), timing.profile.unit);
  if (!megahertz || !timing.is_in_cycles) return text;
  return fmt::format("{}, {:.2f} ms at {} MHz", text, milliseconds_of(timing.total, *megahertz),
                     *megahertz);
}

std::vector<std::string> describe_verdict(const Choices& choices) {
  std::vector<std::string> lines;
  if (choices.given.has_limits()) lines.push_back(describe_answer(choices));
  const Choice* const best = choices.best();
  if (best == nullptr) {
    for (const std::string& line : describe_least(choices)) lines.push_back(line);
  } else if (best->timing) {
    const std::string time = describe_time(*best->timing, choices.megahertz);
    const char* const which = !choices.given.has_limits()          ? "the fastest"
                              : choices.fit_of(*best) == Fit::kYes ? "the fastest that fits"
                                                                   : "the fastest that may fit";
    const bool was_named = choices.fit_as_given() == Fit::kNo && choices.fit_of(*best) == Fit::kYes;
    lines.push_back(was_named ? fmt::format("that is {}: {}", which, time)
                              : fmt::format("{} is with {}: {}", which, name_of(*best), time));
  }
  return lines;
}

Table choice_table(const Choices& choices) {
  const Timing* const first = first_timing(choices);
  const bool has_milliseconds = first != nullptr && first->is_in_cycles && choices.megahertz;
  const bool has_stack = first != nullptr && first->stack_bytes;
  Table table{{{"options"}}};
  if (first != nullptr) table.columns.push_back({first->profile.unit, true});
  if (has_milliseconds) table.columns.push_back({"ms", true});
  table.columns.push_back({"RAM", true});
  if (has_stack) table.columns.push_back({"stack", true});
  table.columns.push_back({"flash", true});
  if (choices.given.has_limits()) table.columns.push_back({"fits"});

  for (const Choice& choice : choices.list) {
    const std::optional<Timing>& timing = choice.timing;
    std::vector<std::string> row{name_of(choice) + (choice.is_given ? " (as given)" : "")};
    if (first != nullptr) row.push_back(timing ? with_commas(timing->total) : "-");
    if (has_milliseconds) {
      row.push_back(
          timing ? fmt::format("{:.2f}", milliseconds_of(timing->total, *choices.megahertz)) : "-");
    }
    row.push_back(with_commas(choice.ram_bytes));
    if (has_stack) row.push_back(timing ? with_commas(timing->stack_bytes.value_or(0)) : "-");
    row.push_back(flash_of(choice));
    if (choices.given.has_limits()) row.push_back(describe_fit(choices, choice));
    table.rows.push_back(std::move(row));
  }
  return table;
}

std::vector<std::string> describe_method(const Choices& choices) {
  std::vector<std::string> lines = choices.gaps;
  const Timing* const first = first_timing(choices);
  if (first != nullptr && first->is_in_cycles) {
    lines.emplace_back("cycles are an estimate, for memory with no wait states");
  }
  if (!choices.given.on_microcontroller()) {
    lines.push_back(fmt::format("these figures are for {}: name your chip with --target",
                                place_of(choices.given)));
  } else if (choices.list[0].flash_bytes) {
    lines.emplace_back(
        "RAM leaves out the stack; flash is built as export does, at -O2, or -Os with --small");
  } else if (choices.gaps.empty()) {
    lines.emplace_back("RAM leaves out the stack; --choices measures the code");
  }
  return lines;
}

}  // namespace tarn::cli
