// Operators that only move elements.
#pragma once

#include "reference/tensor.h"

namespace reference {

// `amounts` are before and after each axis. Mirroring doesn't repeat the edge.
Tensor pad(const Tensor& input, const std::vector<int>& amounts, bool mirrors);

Tensor transpose(const Tensor& input, const std::vector<int>& order);

// For positive steps, and ends within the axes.
Tensor slice(const Tensor& input, const std::vector<int>& begin, const std::vector<int>& end,
             const std::vector<int>& steps);

Tensor tile(const Tensor& input, const std::vector<int>& times);

// With neither align_corners nor half_pixel_centers.
Tensor resize_nearest(const Tensor& input, const std::vector<int>& size);

// The box is moved as little as will make it fit.
Tensor update_slice(Tensor input, const Tensor& box, const std::vector<int>& start);

// The pieces share one quantisation.
Tensor concatenate(const std::vector<const Tensor*>& pieces, int axis);

}  // namespace reference
