// im2col on Helium.
#pragma once

#include "tarn/backends/weighted_loops.h"

namespace tarn::helium {

template <class T>
void im2col(const Block& block, int32_t zero_point);

}  // namespace tarn::helium
