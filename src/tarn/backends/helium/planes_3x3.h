// int8 depthwise convolution with a 3x3 window and a stride of 1, on an interleaved plane.
#pragma once

#include "tarn/backends/weighted_loops.h"

namespace tarn::helium {

void interleave(const Block& block, const Planes& job);
void convolve_planes_3x3(const Planes& job);

}  // namespace tarn::helium
