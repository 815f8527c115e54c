// Small jobs on strings.
#pragma once

#include "support/common.h"

namespace tarn::cli {

// Text from a file, safe to show: control characters, those that reorder text and bytes that
// aren't UTF-8 become question marks.
std::string printable(std::string_view text);

// Printable, in quotes, and cut short if it is long.
std::string quoted_excerpt(std::string_view text);

// Only ASCII letters change.
std::string lower_case(std::string_view text);

// Without the spaces, tabs and line ends at either end.
std::string_view trimmed(std::string_view text);

inline bool starts_with(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}

inline bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

// The value of nothing but digits. Empty for other text, and past a billion.
std::optional<size_t> parse_index(std::string_view text);

// At \n, \r\n or \r.
std::vector<std::string_view> split_lines(std::string_view text);

// "1 row", "2 rows"
std::string counted(uint64_t count, std::string_view noun);

// "1,234,567"
std::string with_commas(uint64_t number);

// Whether it is marked as UTF-16, or has none of the lowest control characters.
bool is_text(ByteSpan file);

// A text file's contents without its byte-order mark, and as UTF-8 if that mark is UTF-16's.
std::string decode_text(ByteSpan file);

}  // namespace tarn::cli
