#include "support/sizes.h"

#include <algorithm>
#include <charconv>

#include "support/text.h"

namespace tarn::cli {
namespace {

constexpr std::pair<char, uint64_t> kUnits[] = {{'G', 1 << 30}, {'M', 1 << 20}, {'K', 1 << 10}};

std::optional<uint64_t> whole_number(std::string_view digits, int base = 10) {
  uint64_t number = 0;
  const char* const end = digits.data() + digits.size();
  const auto [next, error] = std::from_chars(digits.data(), end, number, base);
  if (error != std::errc{} || next != end || number > INT64_MAX) return {};
  return number;
}

std::optional<uint64_t> bytes_in_unit(const std::string& unit) {
  if (unit.empty() || unit == "b") return 1;
  for (const auto& [letter, bytes] : kUnits) {
    for (const char* const ending : {"", "b", "ib"}) {
      if (unit == lower_case({&letter, 1}) + ending) return bytes;
    }
  }
  return {};
}

}  // namespace

std::optional<uint64_t> parse_size(std::string_view text) {
  if (starts_with(lower_case(text), "0x")) return whole_number(text.substr(2), 16);
  const std::string_view number = text.substr(0, text.find_first_not_of("0123456789."));
  const size_t point = std::min(number.find('.'), number.size());
  const std::optional<uint64_t> whole = whole_number(number.substr(0, point));
  const std::optional<uint64_t> unit =
      bytes_in_unit(lower_case(trimmed(text.substr(number.size()))));
  if (!whole || !unit || *whole > INT64_MAX / *unit) return {};
  if (point == number.size()) return *whole * *unit;
  // 1.500 with no unit is more likely to mean 1500 than a byte and a half.
  if (*unit == 1 || !is_digits(number.substr(point + 1))) return {};
  const double fraction = std::stod(std::string(number.substr(point, 20)));
  return *whole * *unit + static_cast<uint64_t>(fraction * static_cast<double>(*unit));
}

std::string format_size(uint64_t bytes) {
  for (const auto& [letter, unit] : kUnits) {
    if (bytes != 0 && bytes % unit == 0) return fmt::format("{}{}", bytes / unit, letter);
  }
  return std::to_string(bytes);
}

}  // namespace tarn::cli
