// Portable micro-kernels for Winograd's transform.
#pragma once

#include "tarn/backends/winograd_loops.h"

namespace tarn::portable {

void transform_tile(const Winograd& job, const Winograd::Pixels& pixels, uint8_t* out);
void multiply_tiles(const Winograd& job, Winograd::Sums& sums);
void finish_tiles(const Winograd& job, const Winograd::Sums& sums, int32_t first, int32_t end);

inline constexpr WinogradLoops kWinograd{transform_tile, multiply_tiles, finish_tiles};

}  // namespace tarn::portable
