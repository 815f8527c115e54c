// int8 matrix products with weights that were packed ahead of time, still at one byte each.
//
// A halfword holds 256 * high + low, for the weights of two channels. SMLAD of such halfwords gives
// 256 * (the high channel's sum) + (the low one's). SMLAD of their low bytes gives the low sum
// alone, and the difference has the high sum. So four weights need one instruction to unpack, and
// not two. That is exact if the sums are bounded, as MatmulKind says.
//
// A panel has four channels. For each group of the depth, in the order of a pair of patches, it has
// four words: the even elements of channels 0 and 1, those of 2 and 3, then the odd ones likewise.
// Each channel's bias and multiplier follow.
#pragma once

#include "tarn/backends/weighted_loops.h"

namespace tarn::arm_dsp {

constexpr int32_t kPanelChannels = 4;
constexpr int32_t kPanelStageBytes = kPanelChannels * 12;

// A last panel that isn't full wastes work, and has a slower way to write its outputs.
constexpr bool fills_panels(const MatmulKind& kind) {
  return kind.channels % kPanelChannels == 0 || (kind.channels > 8 && kind.depth >= 64);
}

// With kRectifies, for MatmulKind::rectifies, an output takes three instructions in place of five.
// Both of TFLM's roundings then go upwards, so the second one's half and the zero point can be
// added in the multiplication. That is on twice the sum, and so the panel has twice the bias.
template <bool kRectifies>
void pack_panel(const Matmul& from, uint8_t* panel);
template <bool kRectifies>
void multiply_packed(const Matmul& m);

}  // namespace tarn::arm_dsp
