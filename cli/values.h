// Between a tensor's stored elements and the real numbers that they stand for.
#pragma once

#include "common.h"

namespace tarn::cli {

double real_value(const TensorInfo& tensor, const void* data, size_t index);

// Rounds, and saturates at the ends of a quantised type.
void set_real_value(const TensorInfo& tensor, void* data, size_t index, double value);

// The real numbers at the ends of a quantised tensor's range.
std::pair<double, double> real_range(const TensorInfo& tensor);

}  // namespace tarn::cli
