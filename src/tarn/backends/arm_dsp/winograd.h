// Winograd's transforms and products on the DSP extension.
#pragma once

#include "tarn/backends/arm_dsp/detect.h"
#include "tarn/backends/host_stub.h"
#include "tarn/backends/winograd_loops.h"

namespace tarn::arm_dsp {

void transform_tile(const Winograd& job, const Winograd::Pixels& pixels, uint8_t* out);
void multiply_tiles(const Winograd& job, Winograd::Sums& sums);
void finish_tiles(const Winograd& job, const Winograd::Sums& sums, int32_t first, int32_t end);

inline constexpr WinogradLoops kWinograd{TARN_LOOP(ARM_DSP, transform_tile),
                                         TARN_LOOP(ARM_DSP, multiply_tiles),
                                         TARN_LOOP(ARM_DSP, finish_tiles)};

}  // namespace tarn::arm_dsp
