// Depthwise convolution on Helium.
#pragma once

#include "tarn/backends/helium/depthwise_3x3.h"
#include "tarn/backends/helium/detect.h"
#include "tarn/backends/helium/planes.h"
#include "tarn/backends/helium/planes_3x3.h"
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
inline constexpr DepthwiseLoop kInterleaved{
    TARN_LOOP(HELIUM, convolve<int8_t>), TARN_LOOP(HELIUM, interleave),
    TARN_LOOP(HELIUM, convolve_planes_3x3), nullptr, /*interleaves=*/true};
inline constexpr DepthwiseLoop kDepthwise3x3{TARN_LOOP(HELIUM, convolve<int8_t>), nullptr, nullptr,
                                             TARN_LOOP(HELIUM, convolve_3x3)};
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

// A plane converts each input once, where a row of windows converts it three times.
constexpr bool prefers_interleaving(const DepthwiseKind& kind) {
  return !kSmallCode && kind.stride_of_3x3 == 1 && !kind.in_bands && kind.depth_multiplier == 1 &&
         (kind.channels % 4 == 0 || kind.channels > 16);
}

// Its set-up for every four channels needs long lines to pay for it.
constexpr bool prefers_3x3(const DepthwiseKind& kind) {
  return !kSmallCode && kind.stride_of_3x3 != 0 && kind.line_length >= 12 &&
         (kind.in_bands || kind.depth_multiplier == 1);
}

constexpr Offer<DepthwiseLoop> select_depthwise(const DepthwiseKind& kind) {
  if (!kHasDepthwise) return {};
  if (is_kept<int8_t>(kind.element)) {
    if (prefers_interleaving(kind)) return {&kInterleaved};
    if (prefers_3x3(kind)) return {&kDepthwise3x3};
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
