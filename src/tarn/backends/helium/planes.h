// Depthwise convolution by planes, on Helium.
#pragma once

#include "tarn/backends/weighted_loops.h"

namespace tarn::helium {

template <class T>
void spread(const Block& block, const Planes& job);
template <class T>
void convolve_planes(const Planes& job);

}  // namespace tarn::helium
