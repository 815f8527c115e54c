// Overwrites a box within a tensor, in place, at a position that arrives at run time.
#pragma once

#include "tarn/kernels/core/kernel.h"

namespace tarn {

struct UpdateSliceParams {
  Shape tensor;
  Shape box;
};

// Reads the box's new elements and its position, an int32, and updates the third input.
extern const Kernel kUpdateSliceKernel;

struct UpdateStartParams {
  static constexpr int32_t kNoAxis = -1;

  UpdateSliceParams shapes;
  // With no axis, the input is the box's start, which is held to where the box fits.
  // With one, the box is joined along it between two slices of the tensor. The inputs are the size
  // of the slice before and the start of the slice after, and together the three must fill it.
  int32_t joined_axis;
};

// Writes that position.
extern const Kernel kUpdateStartKernel;

}  // namespace tarn
