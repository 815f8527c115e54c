// Elementwise operators of two inputs, with broadcasting. The micro-kernel is a BinaryLoop.
#pragma once

#include "tarn/backends/binary_loops.h"
#include "tarn/kernels/elementwise/broadcast.h"

namespace tarn {

// Micro-kernels can only repeat their second input along the channels, so an input that needs that
// must come second.
struct BroadcastParams {
  BinaryParams arithmetic;
  Broadcast broadcast;
  // Set ahead of time, if the second input is a constant with one value or one for each channel,
  // and a larger first input never gives a smaller result.
  bool never_falls = false;
  uint8_t unused[3] = {};
};

extern const Kernel kBinaryKernel;

}  // namespace tarn
