// Depthwise convolution on the DSP extension.
#pragma once

#include "tarn/backends/arm_dsp/depthwise_3x3.h"
#include "tarn/backends/arm_dsp/detect.h"
#include "tarn/backends/arm_dsp/float_depthwise.h"
#include "tarn/backends/arm_dsp/planes.h"
#include "tarn/backends/host_stub.h"
#include "tarn/backends/selection.h"
#include "tarn/backends/weighted_loops.h"

namespace tarn::arm_dsp {

template <class T>
void convolve(const Depthwise& d);

template <class T>
inline constexpr DepthwiseLoop kDepthwise{TARN_LOOP(ARM_DSP, convolve<T>)};
template <class T>
inline constexpr DepthwiseLoop kPlanar{TARN_LOOP(ARM_DSP, convolve<T>),
                                       TARN_LOOP(ARM_DSP, spread<T>),
                                       TARN_LOOP(ARM_DSP, convolve_planes<T>)};
inline constexpr DepthwiseLoop kDepthwise3x3{TARN_LOOP(ARM_DSP, convolve<int8_t>), nullptr, nullptr,
                                             TARN_LOOP(ARM_DSP, convolve_3x3)};
inline constexpr DepthwiseLoop kDepthwiseFloat{TARN_LOOP(ARM_DSP, convolve_floats)};

// Planes are faster only where an input that is copied once serves nine outputs, in long lines.
constexpr bool prefers_3x3(const DepthwiseKind& kind) {
  if (kSmallCode || kind.stride_of_3x3 == 0) return false;
  return kind.in_bands || kind.stride_of_3x3 == 2 || kind.line_length < 8;
}

constexpr Offer<DepthwiseLoop> select_depthwise(const DepthwiseKind& kind) {
  if (!kHasDepthwise) return {};
  const bool by_planes = !kSmallCode && kind.line_length != 0;
  if (is_kept<int8_t>(kind.element)) {
    if (prefers_3x3(kind)) return {&kDepthwise3x3};
    return {by_planes ? &kPlanar<int8_t> : &kDepthwise<int8_t>};
  }
  if (is_kept<int16_t>(kind.element)) {
    if (kind.taps > kMaxInt16Depth) return {nullptr, "the int16 micro-kernel takes up to 511 taps"};
    return {by_planes ? &kPlanar<int16_t> : &kDepthwise<int16_t>};
  }
  if (!is_kept<float>(kind.element)) return {};
  if (kind.depth_multiplier > 1)
    return {nullptr, "the float micro-kernel takes no depth multiplier"};
  return {&kDepthwiseFloat};
}

}  // namespace tarn::arm_dsp
