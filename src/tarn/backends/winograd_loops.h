// The micro-kernels of an int8 3x3 convolution by Winograd's transform F(2x2, 3x3).
//
// A tile is 2x2 outputs, and has 4x4 inputs. Transformed, inputs and weights both have 16
// positions, which are multiplied one by one: 16 products where the plain sums have 36. The
// weights' transform is doubled along each axis, so all of it is exact in integers, and gives four
// times each sum.
#pragma once

#include "tarn/backends/weighted_loops.h"

namespace tarn {

struct Winograd {
  static constexpr int32_t kPositions = 16;
  static constexpr int32_t kTiles = 2;          // At a time.
  static constexpr int32_t kPanelChannels = 4;  // Of the output.
  static constexpr int32_t kDepthMultiple = 8;
  // Four times the largest sum must fit 32 bits.
  static constexpr int32_t kMaxDepth = 1024;

  using Pixels = const uint8_t* [kPositions];
  using Sums = int32_t[kPositions][kPanelChannels][kTiles];

  // Where an input channel comes in the transformed depth. Each four go in the order 0, 2, 1, 3, as
  // a word's even and odd bytes give them.
  static constexpr int32_t place_of(int32_t channel) {
    return (channel & -4) + (channel & 1) * 2 + (channel >> 1 & 1);
  }

  // Both are int16, aligned to 4 bytes: [position][depth / 2][tile or channel][2].
  const uint8_t* inputs;
  const uint8_t* panel;
  int32_t depth;  // The input's channels.
  // The tiles' pixels, row by row, which get the output's channels.
  uint8_t* outputs[kTiles][4];
  Channels channels;  // For all of those. Multipliers shrink.
};

struct WinogradLoops {
  // Transforms a tile's pixels, row by row, into its places in Winograd::inputs from `out` on.
  void (*transform)(const Winograd&, const Winograd::Pixels&, uint8_t* out);
  void (*multiply)(const Winograd&, Winograd::Sums&);
  // Transforms the sums back and requantises them, for the output channels `first` up to `end`,
  // which are in the panel.
  void (*finish)(const Winograd&, const Winograd::Sums&, int32_t first, int32_t end);
};

}  // namespace tarn
