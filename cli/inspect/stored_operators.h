// A model's operators as its file has them, whether or not it would load.
#pragma once

#include "settings.h"

namespace tarn::cli {

// Each list has a number for each axis that the window slides along, outermost first.
struct StoredWindow {
  std::vector<int64_t> size;
  std::vector<int64_t> stride;
  std::vector<int64_t> dilation = {};  // Empty, or all ones, if there is none.

  // Such as "3x3, stride 2x2". Strides and dilations of one go unsaid.
  std::string describe() const;
};

struct ListedOperator {
  std::string name;
  std::string input;  // The first of each, described. Empty if it can't be read.
  std::string output;
  std::optional<StoredWindow> window;
};

// In the order of their indices. Empty if the bytes are no model, and cut short past the limit on
// operators.
std::vector<ListedOperator> list_stored_operators(const Bytes& file, const Settings& settings);

}  // namespace tarn::cli
