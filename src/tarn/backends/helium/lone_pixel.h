// The int8 matrix product on Helium for one pixel with one scale, as in a fully connected layer.
#pragma once

#include "tarn/backends/weighted_loops.h"

namespace tarn::helium {

// The whole fours of channels, of which there must be one. Biases are precomputed, and the
// multiplier shrinks.
void multiply_lone_pixel(const Matmul& m);

}  // namespace tarn::helium
