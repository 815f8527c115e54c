// Depthwise convolution on Helium.
#pragma once

#include "tarn/backends/helium/detect.h"
#include "tarn/backends/helium/planes.h"
#include "tarn/backends/helium/three_by_three.h"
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
inline constexpr DepthwiseLoop kThreeByThree{
    TARN_LOOP(HELIUM, convolve<int8_t>), TARN_LOOP(HELIUM, interleave),
    TARN_LOOP(HELIUM, convolve_three_by_three), /*interleaves=*/true};
inline constexpr DepthwiseLoop kDepthwiseFloat{TARN_LOOP(HELIUM, convolve_floats)};

// Channels make better lanes where they fill vectors, unless planes have many long lines, and each
// gathered element is used many times.
constexpr bool prefers_planes(const DepthwiseKind& kind) {
  if (kSmallCode || kind.line_length == 0) return false;
  const bool channels_fit =
      kind.depth_multiplier == 1 ? kind.channels >= 8 : kind.depth_multiplier % 8 == 0;
  return !channels_fit ||
         (kind.line_length >= 12 && !kind.in_bands && kind.taps * kind.depth_multiplier > 9);
}

constexpr bool prefers_interleaving(const DepthwiseKind& kind) {
  return !kSmallCode && kind.line_length != 0 && kind.is_dense_three_by_three && !kind.in_bands &&
         kind.depth_multiplier == 1 && (kind.channels % 4 == 0 || kind.channels > 16);
}

constexpr Offer<DepthwiseLoop> select_depthwise(const DepthwiseKind& kind) {
  if (!kHasDepthwise) return {};
  if (is_kept<int8_t>(kind.element)) {
    if (prefers_interleaving(kind)) return {&kThreeByThree};
    return {prefers_planes(kind) ? &kPlanar<int8_t> : &kDepthwise<int8_t>};
  }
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
