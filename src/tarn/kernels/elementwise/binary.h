// Elementwise operators of two inputs, with broadcasting. The micro-kernel is a BinaryLoop.
#pragma once

#include "tarn/backends/binary_loops.h"
#include "tarn/kernels/elementwise/broadcast.h"

namespace tarn {

// Micro-kernels can only repeat their second input along the channels, so an input that needs that
// must come second.
struct BroadcastParams {
  BinaryParams arithmetic;
  // Set ahead of time, if the second input is a constant with one value or one for each channel,
  // and a larger first input never gives a smaller result.
  bool is_monotonic = false;
  uint8_t unused[3] = {};
  Broadcast broadcast;

  // A program keeps only these. There is always room for one axis of rows.
  int32_t used_bytes() const {
    const int32_t unused_axes = kMaxRank - 2 - max<int32_t>(broadcast.row_rank, 1);
    return kBytes<BroadcastParams> - unused_axes * kBytes<int32_t>;
  }
};

extern const Kernel kBinaryKernel;

}  // namespace tarn
