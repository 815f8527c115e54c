#pragma once

#include "common.h"

namespace tarn::cli {

// Pads each column to its widest cell.
void print_table(const std::vector<std::vector<std::string>>& rows);

}  // namespace tarn::cli
