// Matrix products on Helium.
#pragma once

#include "tarn/backends/helium/detect.h"
#include "tarn/backends/helium/float_matmul.h"
#include "tarn/backends/helium/patches.h"
#include "tarn/backends/host_stub.h"
#include "tarn/backends/selection.h"
#include "tarn/backends/weighted_loops.h"

namespace tarn::helium {

// Patches keep their zero point, which precompute_bias takes off the biases instead.
void multiply_with_precomputed_bias(const Matmul& m);
// Defined on every processor, since a host runs it when it compiles for the device.
void precompute_bias(const Matmul& m, uint8_t* biases);
// The same without precomputed biases. For a single pixel it takes about a third more instructions.
void multiply_with_plain_bias(const Matmul& m);
void multiply_to_int16(const Matmul& m);

void multiply_int16(const Matmul& m);
void multiply_int16_by_int16(const Matmul& m);

inline constexpr MatmulLoops kMatmulWithPrecomputedBias{
    TARN_LOOP(HELIUM, multiply_with_precomputed_bias),
    TARN_LOOP(HELIUM, im2col<int8_t>),
    Lane::kI8,
    /*depth_multiple=*/1,
    /*pixel_block=*/3,
    /*panel_channels=*/0,
    /*panel_row_bytes=*/0,
    /*panel_extra_bytes=*/0,
    /*pack=*/nullptr,
    precompute_bias};
inline constexpr MatmulLoops kMatmulWithPlainBias{TARN_LOOP(HELIUM, multiply_with_plain_bias),
                                                  TARN_LOOP(HELIUM, im2col<int8_t>), Lane::kI8, 1,
                                                  3};
inline constexpr MatmulLoops kMatmulToInt16 =
    with_int16_outputs(kMatmulWithPlainBias, TARN_LOOP(HELIUM, multiply_to_int16));
inline constexpr MatmulLoops kMatmulInt16{TARN_LOOP(HELIUM, multiply_int16),
                                          TARN_LOOP(HELIUM, im2col<int16_t>), Lane::kI16, 1, 2};
inline constexpr MatmulLoops kMatmulInt16ByInt16{TARN_LOOP(HELIUM, multiply_int16_by_int16),
                                                 TARN_LOOP(HELIUM, im2col<int16_t>), Lane::kI16, 1,
                                                 1};
inline constexpr MatmulLoops kMatmulFloat{TARN_LOOP(HELIUM, multiply_floats),
                                          TARN_LOOP(HELIUM, im2col<float>), Lane::kF32, 1, 1};

constexpr Offer<MatmulLoops> select_matmul(const MatmulKind& kind) {
  if (!kHasMatmul) return {};
  if (is_kept<float>(kind.element)) return {&kMatmulFloat};
  if (kHasRecurrentLayers && is_kept<int8_t>(kind.element) && kind.int16_outputs)
    return {&kMatmulToInt16};
  if (is_kept<int8_t>(kind.element))
    return {kind.may_fold_bias ? &kMatmulWithPrecomputedBias : &kMatmulWithPlainBias};
  if (!is_kept<int16_t>(kind.element)) return {};
  return {kind.int16_weights ? &kMatmulInt16ByInt16 : &kMatmulInt16};
}

}  // namespace tarn::helium
