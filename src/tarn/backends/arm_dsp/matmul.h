// Matrix products on the DSP extension.
#pragma once

#include "tarn/backends/arm_dsp/detect.h"
#include "tarn/backends/host_stub.h"
#include "tarn/backends/portable/matmul.h"
#include "tarn/backends/selection.h"
#include "tarn/backends/weighted_loops.h"

namespace tarn::arm_dsp {

// Patches are widened to int16, less their zero point. Each four lie in the order 0, 2, 1, 3, to
// match the order in which SXTB16 unpacks a word of weights.
template <class T>
void im2col_widened(const Block& block, int32_t zero_point);
void multiply_widened(const Matmul& m);
void multiply_int16(const Matmul& m);
// Its patches are the elements as they are.
void multiply_int16_by_int16(const Matmul& m);

// For a single pixel, whose input isn't worth a widened copy.
void multiply_unwidened(const Matmul& m);

void multiply_widened_to_int16(const Matmul& m);
void multiply_unwidened_to_int16(const Matmul& m);

void multiply_floats(const Matmul& m);

inline constexpr MatmulLoops kMatmulWidened{TARN_LOOP(ARM_DSP, multiply_widened),
                                            TARN_LOOP(ARM_DSP, im2col_widened<int8_t>), Lane::kI16,
                                            4, 2};
inline constexpr MatmulLoops kMatmulUnwidened{TARN_LOOP(ARM_DSP, multiply_unwidened),
                                              portable::im2col<int8_t>, Lane::kI8, 1, 1};
inline constexpr MatmulLoops kMatmulWidenedToInt16 =
    with_int16_outputs(kMatmulWidened, TARN_LOOP(ARM_DSP, multiply_widened_to_int16));
inline constexpr MatmulLoops kMatmulUnwidenedToInt16 =
    with_int16_outputs(kMatmulUnwidened, TARN_LOOP(ARM_DSP, multiply_unwidened_to_int16));
inline constexpr MatmulLoops kMatmulInt16{TARN_LOOP(ARM_DSP, multiply_int16),
                                          TARN_LOOP(ARM_DSP, im2col_widened<int16_t>), Lane::kI16,
                                          4, 2};
inline constexpr MatmulLoops kMatmulInt16ByInt16{TARN_LOOP(ARM_DSP, multiply_int16_by_int16),
                                                 portable::im2col<int16_t>, Lane::kI16, 1, 1};
inline constexpr MatmulLoops kMatmulFloat{TARN_LOOP(ARM_DSP, multiply_floats),
                                          portable::im2col<float>, Lane::kF32, 1, 2};

constexpr Offer<MatmulLoops> select_matmul(const MatmulKind& kind) {
  if (!kHasMatmul) return {};
  if (kHasRecurrentLayers && is_kept<int8_t>(kind.element) && kind.int16_outputs) {
    return {kind.pixels > 1 ? &kMatmulWidenedToInt16 : &kMatmulUnwidenedToInt16};
  }
  if (is_kept<int8_t>(kind.element)) return {kind.pixels > 1 ? &kMatmulWidened : &kMatmulUnwidened};
  if (is_kept<float>(kind.element)) return {&kMatmulFloat};
  if (!is_kept<int16_t>(kind.element)) return {};
  return {kind.int16_weights ? &kMatmulInt16ByInt16 : &kMatmulInt16};
}

}  // namespace tarn::arm_dsp
