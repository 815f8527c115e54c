// The int8 matrix product on Helium, for three pixels at a time.
#pragma once

#include "tarn/backends/weighted_loops.h"

namespace tarn::helium {

// The first 3 * `triples` pixels, and the whole fours of channels. Biases are precomputed, and
// multipliers shrink.
void multiply_pixel_triples(const Matmul& m, int32_t triples);

}  // namespace tarn::helium
