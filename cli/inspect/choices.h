// "Will it fit, and how fast?": the ways to deploy a model, each with its time, RAM and flash.
#pragma once

#include "bench/timing.h"
#include "support/table.h"

namespace tarn::cli {

enum class Fit : uint8_t { kYes, kNo, kUnknown };

struct Choice {
  Settings settings;
  size_t ram_bytes = 0;
  size_t data_bytes = 0;                   // Of flash, before the code.
  std::optional<size_t> flash_bytes = {};  // With the code, if that was measured.
  std::optional<Timing> timing = {};
  bool is_given = false;  // It is what the user's own options come to.
};

struct Choices {
  Settings given;  // Its arena and flash budget are the limits.
  std::optional<double> megahertz;
  std::vector<Choice> list = {};
  Notes gaps = {};  // What couldn't be measured, and why.

  bool fits_ram(const Choice& choice) const;
  Fit fit_of(const Choice& choice) const;
  // Null if the user's options can't be planned within the limits.
  const Choice* as_given() const;
  Fit fit_as_given() const;
  // The fastest that fits, or else that may fit. Null if none does.
  const Choice* best() const;
  // The user's own, unless only another fits. It may be null.
  const Choice* to_deploy() const;
};

// The model must load if there are no limits. Flash is measured only if `measures_code`.
Choices measure_choices(const Bytes& model, const Settings& settings, bool measures_code,
                        std::optional<double> megahertz);

// What follows is in verdict.cc.

// Those that tell the choices apart, as they are typed.
std::vector<std::string> options_of(const Settings& settings);

// Such as "1,204,113 estimated cycles, 15.1 ms at 80 MHz".
std::string describe_time(const Timing& timing, std::optional<double> megahertz);

// The answer in a line, and then what the user can do about it.
std::vector<std::string> describe_verdict(const Choices& choices);

Table choice_table(const Choices& choices);

// What the table's figures are, and what they leave out.
std::vector<std::string> describe_method(const Choices& choices);

}  // namespace tarn::cli
