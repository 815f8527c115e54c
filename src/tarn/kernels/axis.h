// Another way to see a tensor, for kernels that single out any one axis.
#pragma once

#include "tarn/kernels/region.h"

namespace tarn {

// `axis` is the columns. Those before it are the rows, and those after it the channels.
inline Extent extent_around(const Shape& shape, int32_t axis) {
  Extent extent{1, shape[axis], 1};
  for (int32_t i = 0; i < shape.rank; ++i) {
    if (i != axis) (i < axis ? extent.rows : extent.channels) *= shape[i];
  }
  return extent;
}

}  // namespace tarn
