// The float matrix product on Helium.
#pragma once

#include "tarn/backends/weighted_loops.h"

namespace tarn::helium {

void multiply_floats(const Matmul& m);

}  // namespace tarn::helium
