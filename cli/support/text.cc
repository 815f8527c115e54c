#include "support/text.h"

#include <utf8.h>

#include <algorithm>

namespace tarn::cli {
namespace {

bool is_control(uint32_t code) {
  return code < ' ' || (code >= 0x7F && code < 0xA0) || code == 0x200E || code == 0x200F ||
         (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

bool is_utf16(ByteSpan file) {
  return starts_with(file, "\xFF\xFE") || starts_with(file, "\xFE\xFF");
}

std::string from_utf16(ByteSpan file) {
  if (file.size() % 2 != 0) refuse("the UTF-16 text is cut short");
  const size_t high = file[0] == '\xFE' ? 0 : 1;
  std::u16string units;
  for (size_t at = 2; at < file.size(); at += 2) {
    units += static_cast<char16_t>(static_cast<uint8_t>(file[at + high]) << 8 |
                                   static_cast<uint8_t>(file[at + 1 - high]));
  }
  std::string text;
  try {
    utf8::utf16to8(units.begin(), units.end(), std::back_inserter(text));
  } catch (const utf8::exception&) {
    refuse("the UTF-16 text is damaged on line {}", split_lines(text + '?').size());
  }
  return text;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string valid;
  utf8::replace_invalid(text.begin(), text.end(), std::back_inserter(valid), '?');
  std::string result;
  for (auto at = valid.begin(); at != valid.end();) {
    const uint32_t code = utf8::next(at, valid.end());
    utf8::append(is_control(code) ? '?' : code, std::back_inserter(result));
  }
  return result;
}

std::string quoted_excerpt(std::string_view text) {
  constexpr size_t kShown = 40;
  return fmt::format("'{}{}'", printable(text.substr(0, kShown)),
                     text.size() > kShown ? "..." : "");
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

std::string_view trimmed(std::string_view text) {
  constexpr const char* kBlanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::optional<size_t> parse_index(std::string_view text) {
  if (!is_digits(text) || text.size() > 9) return {};
  return std::stoul(std::string(text));
}

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + (text.substr(end, 2) == "\r\n" ? 2 : 1), text.size()));
  }
  return lines;
}

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string with_commas(uint64_t number) {
  if (number < 1000) return std::to_string(number);
  return fmt::format("{},{:03}", with_commas(number / 1000), number % 1000);
}

bool is_text(ByteSpan file) {
  return is_utf16(file) ||
         std::none_of(file.begin(), file.end(), [](uint8_t byte) { return byte < '\t'; });
}

std::string decode_text(ByteSpan file) {
  if (is_utf16(file)) return from_utf16(file);
  return std::string(file.substr(starts_with(file, "\xEF\xBB\xBF") ? 3 : 0));
}

}  // namespace tarn::cli
