// Depthwise convolution by planes, on the DSP extension.
#pragma once

#include "tarn/backends/weighted_loops.h"

namespace tarn::arm_dsp {

template <class T>
void spread(const Block& block, const Planes& job);
template <class T>
void convolve_planes(const Planes& job);

}  // namespace tarn::arm_dsp
