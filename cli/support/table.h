#pragma once

#include "support/common.h"

namespace tarn::cli {

// Cells of printable text, for the terminal or a page.
struct Table {
  struct Column {
    std::string title;
    bool numeric = false;  // Aligned to the right.
  };

  std::vector<Column> columns;
  std::vector<std::vector<std::string>> rows = {};
};

// Pads each column to its widest cell.
void print_table(const Table& table);

}  // namespace tarn::cli
