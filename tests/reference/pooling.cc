#include "reference/pooling.h"

#include <algorithm>
#include <cmath>

namespace reference {
namespace {

// The elements under one window are first + each of the offsets.
struct Patch {
  size_t first;
  const std::vector<size_t>& offsets;
};

int64_t pool_stored(Pool kind, const Tensor& input, const Patch& patch) {
  int64_t sum = 0;
  int64_t largest = INT64_MIN;
  for (const size_t offset : patch.offsets) {
    const int64_t value = input.integers[patch.first + offset];
    sum += value;
    largest = std::max(largest, value);
  }
  if (kind == Pool::kMax) return largest;
  return static_cast<int64_t>(divide_halves_away(sum, patch.offsets.size()));
}

double pool_real(Pool kind, const std::vector<double>& reals, const Patch& patch) {
  double sum = 0;
  double largest = -HUGE_VAL;
  for (const size_t offset : patch.offsets) {
    const double value = reals[patch.first + offset];
    sum += kind == Pool::kL2 ? value * value : value;
    if (value > largest) largest = value;
  }
  if (kind == Pool::kMax) return largest;
  const double mean = sum / static_cast<double>(patch.offsets.size());
  return kind == Pool::kL2 ? std::sqrt(mean) : mean;
}

}  // namespace

Tensor pool(Pool kind, const Tensor& input, const Window& window, Activation activation,
            const Format& format) {
  const int batches = input.shape[0];
  const size_t height = input.shape[1];
  const size_t width = input.shape[2];
  const int channels = input.shape[3];
  const Sweep down = sweep_down(window, input.shape[1]);
  const Sweep across = sweep_across(window, input.shape[2]);
  Tensor output(
      format, {batches, static_cast<int>(down.size()), static_cast<int>(across.size()), channels});

  const bool exact = !input.is_float() && kind != Pool::kL2 && !changes_values(input, format);
  std::vector<double> reals(exact ? 0 : input.count());
  for (size_t i = 0; i < reals.size(); ++i) reals[i] = input.real(i);

  std::vector<size_t> offsets;
  for (int batch = 0; batch < batches; ++batch) {
    for (const std::vector<Cell>& rows : down) {
      for (const std::vector<Cell>& columns : across) {
        offsets.clear();
        for (const Cell& y : rows) {
          for (const Cell& x : columns) {
            offsets.push_back((y.position * width + x.position) * channels);
          }
        }
        for (int channel = 0; channel < channels; ++channel) {
          const Patch patch{batch * height * width * channels + channel, offsets};
          if (exact) {
            output.integers.push_back(pool_stored(kind, input, patch));
          } else {
            output.push_real(pool_real(kind, reals, patch));
          }
        }
      }
    }
  }

  activate(output, activation);
  if (!input.is_float()) {
    output.slack = exact ? 0 : 1;
  } else if (kind != Pool::kMax) {
    output.allow_float_rounding(largest_magnitude(input));
  }
  return output;
}

}  // namespace reference
