#include "support/table.h"

#include <algorithm>

#include "support/terminal.h"

namespace tarn::cli {
namespace {

size_t characters_in(const std::string& text) {
  return std::count_if(text.begin(), text.end(), [](char c) { return (c & 0xC0) != 0x80; });
}

}  // namespace

void print_table(const Table& table) {
  std::vector<std::string> titles;
  std::vector<size_t> widths;
  for (const Table::Column& column : table.columns) {
    titles.push_back(column.title);
    widths.push_back(characters_in(column.title));
  }
  for (const auto& row : table.rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], characters_in(row[i]));
  }
  const auto line_of = [&](const std::vector<std::string>& row) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - characters_in(row[i]), ' ');
      line += (table.columns[i].numeric ? padding + row[i] : row[i] + padding) + "  ";
    }
    return line.substr(0, line.find_last_not_of(' ') + 1);
  };
  fmt::print("{}\n", styled(line_of(titles), Style::kBold));
  for (const auto& row : table.rows) fmt::print("{}\n", line_of(row));
}

}  // namespace tarn::cli
