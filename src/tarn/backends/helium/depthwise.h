// Depthwise convolution on Helium.
#pragma once

#include "tarn/backends/helium/detect.h"
#include "tarn/backends/helium/planes.h"
#include "tarn/backends/host_stub.h"
#include "tarn/backends/selection.h"
#include "tarn/backends/weighted_loops.h"

namespace tarn::helium {

template <class T>
void convolve(const Depthwise& d);
void convolve_floats(const Depthwise& d);

template <class T>
inline constexpr DepthwiseLoop kDepthwise{TARN_LOOP(HELIUM, convolve<T>)};
template <class T>
inline constexpr DepthwiseLoop kPlanar{TARN_LOOP(HELIUM, convolve<T>), TARN_LOOP(HELIUM, spread<T>),
                                       TARN_LOOP(HELIUM, convolve_planes<T>)};
inline constexpr DepthwiseLoop kDepthwiseFloat{TARN_LOOP(HELIUM, convolve_floats)};

// Channels make better lanes where they fill vectors, unless lines are long.
constexpr bool prefers_planes(const DepthwiseKind& kind) {
  const bool channels_fit =
      kind.depth_multiplier == 1 ? kind.channels >= 8 : kind.depth_multiplier % 8 == 0;
  return !kSmallCode && kind.line_length >= (channels_fit ? 12 : 1);
}

constexpr Offer<DepthwiseLoop> select_depthwise(const DepthwiseKind& kind) {
  if (!kHasDepthwise) return {};
  if (is_kept<int8_t>(kind.element))
    return {prefers_planes(kind) ? &kPlanar<int8_t> : &kDepthwise<int8_t>};
  if (is_kept<int16_t>(kind.element)) {
    if (kind.taps > kMaxInt16Depth) return {nullptr, "the int16 micro-kernel takes up to 511 taps"};
    return {prefers_planes(kind) ? &kPlanar<int16_t> : &kDepthwise<int16_t>};
  }
  if (!is_kept<float>(kind.element)) return {};
  if (kind.depth_multiplier > 1)
    return {nullptr, "the float micro-kernel takes no depth multiplier"};
  return {&kDepthwiseFloat};
}

}  // namespace tarn::helium
