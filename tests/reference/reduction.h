// Reductions: list each output's terms, then combine the list.
#pragma once

#include "reference/tensor.h"

namespace reference {

enum class Reduction { kMean, kSum, kMax, kMin, kProduct, kAll, kAny };

// Axes may be negative, repeated and unordered.
Shape reduced_shape(const Shape& shape, const std::vector<int>& axes, bool keep_dims);

Tensor reduce(Reduction kind, const Tensor& input, const std::vector<int>& axes, bool keep_dims,
              const Format& format);

enum class Extreme { kMax, kMin };

// The axis must not be empty.
Tensor arg_extreme(Extreme kind, const Tensor& input, int axis, Type index_type);

}  // namespace reference
