#include "formats/csv_cells.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "support/text.h"

namespace tarn::cli {
namespace {

constexpr size_t kMaxCells = 4'000'000;

// Removes `start` if the text begins with it.
bool take(std::string_view& text, std::string_view start) {
  if (!starts_with(text, start)) return false;
  text.remove_prefix(start.size());
  return true;
}

// Removes and returns the first `count` characters, or all if there are fewer.
std::string_view take_first(std::string_view& text, size_t count) {
  const std::string_view first = text.substr(0, count);
  text.remove_prefix(first.size());
  return first;
}

std::string_view take_digits(std::string_view& text) {
  return take_first(text, text.find_first_not_of("0123456789"));
}

// Where the quote that opens the text is closed.
size_t closing_quote(std::string_view text) {
  size_t at = text.find('"', 1);
  while (at != std::string_view::npos && text.substr(at, 2) == "\"\"") at = text.find('"', at + 2);
  return at;
}

std::string_view take_cell(std::string_view& text, char separator, CsvRow& row) {
  const std::string_view blanks = separator == '\t' ? " " : " \t";
  take_first(text, text.find_first_not_of(blanks));
  const size_t closing = starts_with(text, "\"") ? closing_quote(text) : 0;
  row.has_open_quote |= closing == std::string_view::npos;
  const char ends[] = {separator, '\r', '\n', separator == ' ' ? '\t' : separator};
  const std::string_view cell = trimmed(take_first(text, text.find_first_of(ends, closing, 4)));
  return closing != 0 && closing == cell.size() - 1 ? trimmed(cell.substr(1, closing - 1)) : cell;
}

bool take_thousands_mark(std::string_view& text, char decimal_mark) {
  // The last four are no-break spaces in UTF-8 and Latin-1, and a typographic apostrophe.
  for (const char* mark : {decimal_mark == '.' ? "," : ".", " ", "'", "\xC2\xA0", "\xE2\x80\xAF",
                           "\xA0", "\xE2\x80\x99"}) {
    std::string_view rest = text;
    if (take(rest, mark) && is_digits(rest.substr(0, 1))) {
      text = rest;
      return true;
    }
  }
  return false;
}

}  // namespace

std::vector<CsvRow> split_csv(std::string_view text, char separator) {
  std::vector<CsvRow> rows;
  size_t cells = 0;
  for (size_t line = 1; !text.empty(); ++line) {
    CsvRow row;
    row.line = line;
    for (bool more = true; more;) {
      if (++cells > kMaxCells) refuse("the table is too large: the limit is {} cells", kMaxCells);
      const char* const start = text.data();
      row.cells.push_back(take_cell(text, separator, row));
      line += std::count(start, text.data(), '\n');
      more = !text.empty() && !take(text, "\r\n") && !take(text, "\n") && !take(text, "\r");
      if (more) text.remove_prefix(1);
    }
    while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
    if (!row.cells.empty()) rows.push_back(std::move(row));
  }
  return rows;
}

std::optional<double> parse_number(std::string_view cell, char decimal_mark) {
  if (cell.size() == 4 && lower_case(cell) == "true") return 1;
  if (cell.size() == 5 && lower_case(cell) == "false") return 0;

  std::string plain;
  if (take(cell, "-") || take(cell, "\xE2\x88\x92")) {
    plain = "-";
  } else {
    take(cell, "+");
  }
  const std::string_view first = take_digits(cell);
  plain += first;
  bool grouped = false;
  while (!first.empty() && take_thousands_mark(cell, decimal_mark)) {
    const std::string_view group = take_digits(cell);
    if (first.size() > 3 || first[0] == '0' || group.size() != 3) return {};
    plain += group;
    grouped = true;
  }
  const std::string_view fraction = take(cell, {&decimal_mark, 1}) ? take_digits(cell) : "";
  if (first.empty() && fraction.empty()) return {};
  (plain += '.') += fraction;
  if (!grouped && (take(cell, "e") || take(cell, "E"))) {
    plain += take(cell, "-") ? "e-" : "e";
    if (plain.back() == 'e') take(cell, "+");
    const std::string_view exponent = take_digits(cell);
    if (exponent.empty()) return {};
    plain += exponent;
  }
  const bool percent = take(cell, "%") || take(cell, " %");
  const double value = std::strtod(plain.c_str(), nullptr);
  if (!cell.empty() || !std::isfinite(value)) return {};
  return percent ? value / 100 : value;
}

std::string format_csv_text(std::string_view text) {
  // A spreadsheet would take such text for a formula.
  const bool is_formula = text.find_first_of("=+-@") == 0 && !parse_number(text, '.');
  std::string cell = is_formula ? "'" : "";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell.find_first_of(",\"") == std::string::npos ? cell : '"' + cell + '"';
}

}  // namespace tarn::cli
