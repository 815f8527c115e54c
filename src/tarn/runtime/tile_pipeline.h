// Takes a step through fast memory. While one tile is computed, the next comes in and the last goes
// out, as far as the line buffers have room.
#pragma once

#include "tarn/runtime/executor.h"

namespace tarn {

Status run_tiles(Inference& inference, const Stage& stage);

// The same, with a kernel that stands in for the step's own.
Status run_tiles_with(Inference& inference, const Stage& stage, const Kernel& kernel,
                      const void* params);

// The same for a kernel that is no step of a program.
struct TiledKernel {
  const Kernel& kernel;
  const void* params;
  const Tiling& tiling;
  const Operands& home;  // Where the operands lie outside the bank.
  uint8_t* bank;
};
Status run_tiled_kernel(const TiledKernel& job, FastMemory& fast, const Callbacks& callbacks);

}  // namespace tarn
