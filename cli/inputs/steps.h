// Cuts a long recording into the inputs of successive inferences.
#pragma once

#include "support/common.h"

namespace tarn::cli {

// One input's data for each step.
struct Steps {
  std::vector<Bytes> data;
  // If they are from sound: when the first step's last sample comes, and the time between steps.
  std::optional<double> first_seconds;
  double hop_seconds = 0;
};

// Windows of `length` items, which begin `hop` apart, from the item `first` on.
struct Windows {
  size_t first = 0;
  size_t length = 0;
  size_t hop = 0;

  // How many lie wholly within `items`. Refuses more than the limit, and notes what it took and
  // left.
  size_t count_in(size_t items, size_t bytes_each, std::string_view unit, Notes& notes) const;
  size_t start_of(size_t step) const { return first + step * hop; }
};

// Cuts items that are converted already.
Steps cut(const Bytes& items, size_t item_bytes, const Windows& windows, std::string_view unit,
          Notes& notes);

}  // namespace tarn::cli
