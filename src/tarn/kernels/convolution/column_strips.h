// im2col that copies each input row once for a whole column of outputs.
//
// A strip has the inputs under one column of windows, row after row. Each window's patch is then a
// run of the strip, and overlaps the next. That saves most of the copying, but needs a tall region.
#pragma once

#include "tarn/kernels/convolution/matmul.h"
#include "tarn/kernels/core/window.h"

namespace tarn {

// A column has a call to itself, so it should have as many pixels as a call usually does, or this.
constexpr int32_t kEnoughStripPixels = 24;

// As convolve_patches. False, with nothing done, if the region doesn't suit strips.
bool convolve_strips(const MatmulParams& m, const Window& window, const Operands& operands,
                     Range inputs, const Region& region, Matmul& product);

}  // namespace tarn
