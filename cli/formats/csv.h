// Finds the table of numbers in a CSV file, as spreadsheets and loggers save it.
#pragma once

#include "support/common.h"

namespace tarn::cli {

struct CsvOptions {
  std::vector<std::string> columns;  // Names, or numbers from 1. Empty: all that hold numbers.
  char decimal_mark = '\0';          // Zero: whichever the file shows.
};

struct Sheet {
  size_t columns = 0;
  std::vector<double> values;      // Row by row.
  std::vector<size_t> lines;       // Where each row is in the file.
  std::vector<std::string> names;  // The columns', printable. Empty without a header.
  Notes left_out;                  // Columns and lines that hold no data.
  bool whole_numbers = true;       // None is written with a fraction or an exponent.
  bool may_be_one_column = false;  // What was taken for a separator could be a decimal comma.

  size_t rows() const { return lines.size(); }
};

// Takes up to 64 MiB. Refuses a cell that isn't a number, or could be two, naming its line.
Sheet parse_csv(ByteSpan file, const CsvOptions& options = {});

}  // namespace tarn::cli
