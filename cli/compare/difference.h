// How far a quantised tensor is from its float counterpart, in real values, over all the inputs.
#pragma once

#include "support/common.h"

namespace tarn::cli {

class Difference {
 public:
  // `tensor` is the quantised one, whose real values are `actual`.
  void add(const TensorInfo& tensor, const std::vector<double>& expected,
           const std::vector<double>& actual);

  // Roots of mean squares.
  double signal() const;
  double error() const;
  // Their ratio. Infinite if only the signal is zero.
  double relative_error() const;
  double largest_error() const { return largest_error_; }

  // Of the float values: the share that lies outside the quantised tensor's range, and their ends.
  double clipped_share() const;
  double lowest() const { return lowest_; }
  double highest() const { return highest_; }
  // The share of the squared error that those values account for.
  double clipped_error_share() const;

  // Places where only one model has NaN or an infinity. The other figures leave them out.
  uint64_t not_finite() const { return not_finite_; }

 private:
  uint64_t count_ = 0;
  uint64_t clipped_ = 0;
  uint64_t not_finite_ = 0;
  double signal_squares_ = 0;
  double error_squares_ = 0;
  double clipped_squares_ = 0;
  double largest_error_ = 0;
  double lowest_ = 0;
  double highest_ = 0;
};

}  // namespace tarn::cli
