// Matrix products on the DSP extension.
#pragma once

#include "tarn/backends/arm_dsp/detect.h"
#include "tarn/backends/arm_dsp/float_matmul.h"
#include "tarn/backends/arm_dsp/lone_pixel.h"
#include "tarn/backends/arm_dsp/packed_matmul.h"
#include "tarn/backends/arm_dsp/patches.h"
#include "tarn/backends/arm_dsp/winograd.h"
#include "tarn/backends/host_stub.h"
#include "tarn/backends/portable/matmul.h"
#include "tarn/backends/selection.h"

namespace tarn::arm_dsp {

// For widened patches, and weights as the model has them. T is the outputs' type.
template <class T>
void multiply_pairs(const Matmul& m);
void multiply_int16(const Matmul& m);
// Its patches are the elements as they are.
void multiply_int16_by_int16(const Matmul& m);

inline constexpr MatmulLoops kMatmulWidened =
    with_packed_patches({TARN_LOOP(ARM_DSP, multiply_pairs<int8_t>), portable::im2col<int8_t>,
                         Lane::kI16, kGroupDepth, 2},
                        TARN_LOOP(ARM_DSP, widen_patches<int8_t>));
template <bool kRectifies>
inline constexpr MatmulLoops kMatmulPacked = with_packed_patches(
    {TARN_LOOP(ARM_DSP, multiply_packed<kRectifies>), portable::im2col<int8_t>, Lane::kI16,
     kGroupDepth, 2, kPanelChannels, kPanelChannels, kPanelStageBytes, pack_panel<kRectifies>},
    TARN_LOOP(ARM_DSP, widen_patches<int8_t>));
inline constexpr MatmulLoops kMatmulWithWinograd = with_winograd(kMatmulWidened, kWinograd);
// A single pixel or channel isn't worth a widened copy.
inline constexpr MatmulLoops kMatmulUnwidened{TARN_LOOP(ARM_DSP, multiply_singly<int8_t, false>),
                                              portable::im2col<int8_t>, Lane::kI8, 1, 4};
inline constexpr MatmulLoops kMatmulOneChannel{TARN_LOOP(ARM_DSP, multiply_one_channel),
                                               portable::im2col<int8_t>, Lane::kI8, 1, 4};
inline constexpr MatmulLoops kMatmulWidenedToInt16 =
    with_int16_outputs(kMatmulWidened, TARN_LOOP(ARM_DSP, multiply_pairs<int16_t>));
inline constexpr MatmulLoops kMatmulUnwidenedToInt16 =
    with_int16_outputs(kMatmulUnwidened, TARN_LOOP(ARM_DSP, multiply_singly<int16_t, false>));
inline constexpr MatmulLoops kMatmulInt16 = with_packed_patches(
    {TARN_LOOP(ARM_DSP, multiply_int16), portable::im2col<int16_t>, Lane::kI16, kGroupDepth, 2},
    TARN_LOOP(ARM_DSP, widen_patches<int16_t>));
inline constexpr MatmulLoops kMatmulInt16ByInt16{TARN_LOOP(ARM_DSP, multiply_int16_by_int16),
                                                 portable::im2col<int16_t>, Lane::kI16, 1, 1};
inline constexpr MatmulLoops kMatmulFloat{TARN_LOOP(ARM_DSP, multiply_floats),
                                          portable::im2col<float>, Lane::kF32, 1, 2};

constexpr const MatmulLoops* select_int8_matmul(const MatmulKind& kind) {
  if (kHasRecurrentLayers && kind.int16_outputs) {
    return kind.pixels > 1 ? &kMatmulWidenedToInt16 : &kMatmulUnwidenedToInt16;
  }
  if (kSmallCode || kind.small_code) return &kMatmulUnwidened;
  if (kind.winograd) return &kMatmulWithWinograd;
  if (kind.may_pack && kind.bounded_sums && fills_panels(kind)) {
    return kind.rectifies ? &kMatmulPacked<true> : &kMatmulPacked<false>;
  }
  if (kind.pixels > 1 && kind.channels > 1) return &kMatmulWidened;
  return kind.pixels > 1 ? &kMatmulOneChannel : &kMatmulUnwidened;
}

constexpr Offer<MatmulLoops> select_matmul(const MatmulKind& kind) {
  if (!kHasMatmul) return {};
  if (is_kept<int8_t>(kind.element)) return {select_int8_matmul(kind)};
  if (is_kept<float>(kind.element)) return {&kMatmulFloat};
  if (!is_kept<int16_t>(kind.element)) return {};
  return {kind.int16_weights ? &kMatmulInt16ByInt16 : &kMatmulInt16};
}

}  // namespace tarn::arm_dsp
