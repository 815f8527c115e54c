// Pools of one to three axes, with dilation and any padding. Each window is reduced directly.
#pragma once

#include "tarn/kernels/core/kernel.h"
#include "tarn/kernels/core/volume.h"
#include "tarn/kernels/pooling/reducer.h"
#include "tarn/reduction.h"

namespace tarn {

// A tensor as such a pool sees it. The axes before those that it slides along are the batches, and
// those after them the channels.
struct PoolGeometry {
  Volume volume;
  int32_t channels = 1;
};

// `axes` has an entry for each of the shape's.
Status place_general_pool(const Shape& shape, const WindowAxis* axes, PoolGeometry* geometry,
                          Shape* output);

// Whether the two-dimensional kernels of pool.h, which have faster methods, can take it.
bool is_ordinary_pool(const PoolGeometry& geometry, const ReducerSpec& spec);

struct GeneralPoolParams {
  Reducer reducer;
  PoolGeometry geometry;
  Extent block;  // The outputs that the scratch serves at a time.
};

Status prepare_general_pool(const ReducerSpec& spec, const PoolGeometry& geometry,
                            int32_t scratch_limit, Chooser& chooser, GeneralPoolParams* params,
                            ReducerMicroKernels* micro_kernels);

extern const Kernel kGeneralPoolKernel;

}  // namespace tarn
