// CSV's syntax: rows, cells and the spelling of numbers.
#pragma once

#include "support/common.h"

namespace tarn::cli {

struct CsvRow {
  size_t line = 0;
  std::vector<std::string_view> cells;  // Without quotes, outer spaces, or empty ones at the end.
  bool has_open_quote = false;

  std::string_view operator[](size_t column) const {
    return column < cells.size() ? cells[column] : std::string_view();
  }
};

// Leaves out empty rows. A space as the separator stands for any run of spaces and tabs. Takes up
// to 4 million cells.
std::vector<CsvRow> split_csv(std::string_view text, char separator);

// A finite number with this decimal mark, perhaps with an exponent, a percent sign or marks between
// its thousands. TRUE and FALSE are 1 and 0.
std::optional<double> parse_number(std::string_view cell, char decimal_mark);

// A cell as it has to be written, so that a spreadsheet shows it as this text.
std::string format_csv_text(std::string_view text);

}  // namespace tarn::cli
