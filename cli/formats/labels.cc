#include "formats/labels.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "formats/csv_cells.h"
#include "support/text.h"

namespace tarn::cli {
namespace {

using Json = nlohmann::json;
using Labels = std::vector<std::string>;
using IndexedLabels = std::vector<std::pair<size_t, std::string>>;

constexpr size_t kMaxFileBytes = 16 << 20;

// Empty unless the indices are 0 to N - 1, each once.
std::optional<Labels> in_order(IndexedLabels entries) {
  std::sort(entries.begin(), entries.end());
  Labels labels;
  for (auto& [index, name] : entries) {
    if (index != labels.size()) return std::nullopt;
    labels.push_back(std::move(name));
  }
  return labels;
}

// Empty unless every line has a form such as "3 cat", "3: cat" or "3,cat".
std::optional<Labels> from_numbered_lines(const std::vector<std::string_view>& lines) {
  IndexedLabels entries;
  for (const std::string_view line : lines) {
    const size_t digits = line.find_first_not_of("0123456789");
    const size_t name = line.find_first_not_of(" \t,;:", digits);
    const std::optional<size_t> index = parse_index(line.substr(0, digits));
    if (!index || name == digits || name == std::string_view::npos) return std::nullopt;
    entries.emplace_back(*index, line.substr(name));
  }
  return in_order(std::move(entries));
}

// Python prints a list or a dictionary as JSON, but for its single quotes and its integer keys.
std::string python_as_json(std::string_view text) {
  std::string json;
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (quote == 0 && std::isdigit(static_cast<unsigned char>(c)) != 0) {
      const size_t end = std::min(text.find_first_not_of("0123456789", at), text.size());
      json += fmt::format("\"{}\"", text.substr(at, end - at));
      at = end - 1;
    } else if (c == quote || (quote == 0 && (c == '\'' || c == '"'))) {
      quote = quote == 0 ? c : '\0';
      json += '"';
    } else if (c == '\\' && at + 1 < text.size()) {
      json += text[++at] == '\'' ? text.substr(at, 1) : text.substr(at - 1, 2);
    } else {
      json += c == '"' ? "\\\"" : text.substr(at, 1);
    }
  }
  return json;
}

// Every number in it is a string. Empty if it has another form than those that parse_labels takes.
std::optional<Labels> from_json(const Json& json) {
  IndexedLabels by_key;
  IndexedLabels by_value;
  for (const auto& [key, value] : json.items()) {
    // ImageNet's index has a list for each class, whose last entry is its name.
    const Json& name = value.is_array() && !value.empty() ? value.back() : value;
    if (!name.is_string()) return std::nullopt;
    if (const auto index = parse_index(key)) by_key.emplace_back(*index, name.get<std::string>());
    if (!value.is_string()) continue;
    if (const auto index = parse_index(value.get<std::string>()))
      by_value.emplace_back(*index, key);
  }
  return by_key.size() == json.size()     ? in_order(std::move(by_key))
         : by_value.size() == json.size() ? in_order(std::move(by_value))
                                          : std::nullopt;
}

// Empty for a plain list whose first and last names happen to have brackets.
std::optional<Labels> from_brackets(std::string_view text) {
  const bool is_dictionary = text.front() == '{' && text.back() == '}';
  if (!is_dictionary && (text.front() != '[' || text.back() != ']')) return std::nullopt;
  const Json json = Json::parse(python_as_json(text), nullptr, /*allow_exceptions=*/false);
  if (json.is_discarded() && !is_dictionary) return std::nullopt;
  std::optional<Labels> labels = json.is_discarded() ? std::nullopt : from_json(json);
  if (!labels) {
    refuse(
        "it is written as JSON or Python, but is no list of names, and no dictionary between names "
        "and the indices from 0");
  }
  return labels;
}

Labels from_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  for (const std::string_view line : split_lines(text)) {
    if (!trimmed(line).empty()) lines.push_back(trimmed(line));
  }
  if (lines.size() == 1) {
    const std::vector<CsvRow> rows = split_csv(lines[0], ',');
    if (!rows.empty()) lines = rows[0].cells;
  }
  return from_numbered_lines(lines).value_or(Labels(lines.begin(), lines.end()));
}

}  // namespace

std::vector<std::string> parse_labels(ByteSpan file) {
  if (file.size() > kMaxFileBytes) refuse("it is too large: the limit is 16 MiB");
  const std::string text = decode_text(file);
  if (text.find('\0') != std::string::npos) refuse("it is not a text file");
  if (trimmed(text).empty()) refuse("it is empty");
  std::optional<Labels> labels = from_brackets(trimmed(text));
  if (!labels) labels = from_lines(text);
  if (labels->empty()) refuse("it is empty");
  for (std::string& label : *labels) label = printable(label);
  return *labels;
}

}  // namespace tarn::cli
