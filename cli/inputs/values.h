// Between a tensor's stored elements and the real numbers that they stand for.
#pragma once

#include "support/common.h"

namespace tarn::cli {

using Range = std::pair<double, double>;

std::vector<double> real_values(const TensorInfo& tensor, const Bytes& data);

// The ends of the element type.
Range stored_range(Type type);

// The real numbers at those ends.
Range real_range(const TensorInfo& tensor);

// Whether its stored elements are not the real numbers themselves.
bool is_rescaled(const TensorInfo& tensor);

// Quantises as the QUANTIZE operator does, and notes any values that were clipped. A tensor of
// plain integers takes only whole numbers that fit.
Bytes from_real_values(const TensorInfo& tensor, const std::vector<double>& values, Notes& notes);

// Refuses a value that the type can't hold.
Bytes from_stored_values(Type type, const std::vector<double>& values);

}  // namespace tarn::cli
