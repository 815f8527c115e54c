// int8 CONV_2D with a 3x3 window and a stride of 1, by Winograd's transform: see
// backends/winograd_loops.h. Its weights are a table of 3.6 times their size, so only a compiled
// program with flash to spare uses it. The micro-kernels are a MatmulLoops' `winograd`.
#pragma once

#include "tarn/backends/winograd_loops.h"
#include "tarn/kernels/convolution/requantization.h"
#include "tarn/kernels/core/window.h"

namespace tarn {

struct WinogradParams {
  Requantization requantization;
  Window window;
  int32_t input_channels = 0;

  // Whether the kernel can compute the layer.
  bool is_possible() const;

  int32_t panel_bytes() const {
    return Winograd::kPositions * input_channels * Winograd::kPanelChannels * kBytes<int16_t>;
  }
  int32_t weight_bytes() const {
    return divide_up(requantization.channel_count, Winograd::kPanelChannels) * panel_bytes();
  }
};

extern const Kernel kWinogradKernel;
extern const TableFiller kWinogradTables;

}  // namespace tarn
