#include "compare/difference.h"

#include <algorithm>
#include <cmath>

#include "inputs/values.h"

namespace tarn::cli {
namespace {

double ratio(double part, double whole) { return part == 0 ? 0 : part / whole; }

// A range's own ends can round a step past it, as a probability of 1 does.
Range unclipped_range(const TensorInfo& tensor) {
  if (!is_quantized(tensor.type)) return {-HUGE_VAL, HUGE_VAL};
  const auto [low, high] = real_range(tensor);
  const double slack = 1.5 * tensor.quantization.scale;
  return {low - slack, high + slack};
}

}  // namespace

void Difference::add(const TensorInfo& tensor, const std::vector<double>& expected,
                     const std::vector<double>& actual) {
  const auto [low, high] = unclipped_range(tensor);
  for (size_t i = 0; i < expected.size(); ++i) {
    const double value = expected[i];
    if (!std::isfinite(value) || !std::isfinite(actual[i])) {
      not_finite_ += value != actual[i] && !(std::isnan(value) && std::isnan(actual[i]));
      continue;
    }
    const double error = std::abs(actual[i] - value);
    lowest_ = count_ == 0 ? value : std::min(lowest_, value);
    highest_ = count_ == 0 ? value : std::max(highest_, value);
    ++count_;
    signal_squares_ += value * value;
    error_squares_ += error * error;
    largest_error_ = std::max(largest_error_, error);
    if (value < low || value > high) {
      ++clipped_;
      clipped_squares_ += error * error;
    }
  }
}

double Difference::signal() const { return std::sqrt(ratio(signal_squares_, count_)); }

double Difference::error() const { return std::sqrt(ratio(error_squares_, count_)); }

double Difference::relative_error() const { return ratio(error(), signal()); }

double Difference::clipped_share() const { return ratio(clipped_, count_); }

double Difference::clipped_error_share() const { return ratio(clipped_squares_, error_squares_); }

}  // namespace tarn::cli
