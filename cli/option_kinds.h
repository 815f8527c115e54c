// The kinds of value that the command's options take.
#pragma once

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <cmath>
#include <cstdio>

#include "inputs/values.h"
#include "support/sizes.h"
#include "support/text.h"

namespace tarn::cli {

// An option that takes one of a few words.
template <class Value, class Target>
CLI::Option* add_choice(CLI::App& command, const char* name, Target& target,
                        const std::vector<std::pair<std::string, Value>>& choices,
                        const char* description) {
  std::vector<std::string> words;
  words.reserve(choices.size());
  for (const auto& choice : choices) words.push_back(choice.first);
  const auto choose = [&target, choices](const std::string& given) {
    for (const auto& [word, value] : choices) {
      if (word == given) target = value;
    }
  };
  return command.add_option_function<std::string>(name, choose, description)
      ->check(CLI::IsMember(words).description(""))
      ->type_name(fmt::format("{}", fmt::join(words, "|")));
}

// An option that takes a whole number. CLI11 itself would read 010 as octal.
template <class Set>
CLI::Option* add_count(CLI::App& command, const char* name, const char* unit, uint64_t least,
                       uint64_t most, const char* description, Set set) {
  const auto read = [=](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      const uint64_t count = is_digits(text) && text.size() < 20 ? std::stoull(text) : UINT64_MAX;
      if (count < least || count > most) {
        throw UsageError(fmt::format("{} takes a whole number from {} to {}, and not '{}'", name,
                                     least, most, text));
      }
      set(count);
    }
    return true;
  };
  return command.add_option(name, CLI::callback_t(read), description)->type_name(unit);
}

// An option that takes a number of bytes, with or without a unit.
template <class Set>
CLI::Option* add_size(CLI::App& command, const char* name, uint64_t most, const char* description,
                      Set set) {
  const auto read = [=](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      const std::optional<uint64_t> bytes = parse_size(text);
      if (!bytes) {
        throw UsageError(fmt::format("{} takes a size, such as 4096, 256K or 1.5M, and not '{}'",
                                     name, printable(text)));
      }
      if (*bytes > most)
        throw UsageError(fmt::format("{} takes up to {}", name, format_size(most)));
      set(*bytes);
    }
    return true;
  };
  return command.add_option(name, CLI::callback_t(read), description)->type_name("SIZE");
}

inline CLI::Option* add_range(CLI::App& command, const char* name, std::optional<Range>& target,
                              const char* description) {
  const auto read = [name, &target](const std::string& text) {
    Range range;
    char extra = 0;
    if (std::sscanf(text.c_str(), "%lf,%lf%c", &range.first, &range.second, &extra) != 2 ||
        !std::isfinite(range.second - range.first) || range.first == range.second) {
      throw UsageError(fmt::format("{} takes two different numbers, such as {}=-1,1", name, name));
    }
    target = range;
  };
  return command.add_option_function<std::string>(name, read, description);
}

}  // namespace tarn::cli
