// Convolution with no im2col, for a micro-kernel that can read each window's rows where they lie.
// Taps in the padding are left out.
#pragma once

#include "tarn/backends/weighted_loops.h"
#include "tarn/kernels/core/kernel.h"
#include "tarn/kernels/core/window.h"

namespace tarn {

// As convolve_patches, with MatmulLoops::multiply_runs. False, with nothing done, if the input
// doesn't suit.
bool convolve_directly(const Window& window, const Operands& operands, Range inputs,
                       const Region& region, Matmul& product);

}  // namespace tarn
