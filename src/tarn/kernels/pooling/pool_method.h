// Checks a pool's options, and chooses how it is computed.
#pragma once

#include "tarn/kernels/pooling/pool.h"
#include "tarn/pooling.h"

namespace tarn {

// Checks the shape and the options' geometry, and places the window.
Status place_pool(const Shape& shape, const PoolOptions& options, Window* window);

// The same, but the window keeps its taps that only ever lie in the padding.
Status place_whole_windows(const Shape& shape, const PoolOptions& options, Window* window);

// Whether each batch has one window, over all of it. Such a pool runs as a reduction.
bool is_global(const Window& window);

Status pool_spec(Pool kind, Type type, const PoolOptions& options, ReducerSpec* spec);

// For kPoolKernel: picks the cheapest method that needs at most `scratch_limit` >= 16 bytes.
Status prepare_pool(const ReducerSpec& spec, const Window& window, int32_t channels,
                    int32_t scratch_limit, Chooser& chooser, PoolParams* params,
                    PoolMicroKernels* micro_kernels);

// For kSmallPoolKernel, which takes no scratch.
Status prepare_small_pool(const ReducerSpec& spec, const Window& window, int32_t channels,
                          int32_t scratch_limit, Chooser& chooser, PoolParams* params,
                          PoolMicroKernels* micro_kernels);

// The three parts of one of those two, which belong together.
struct PoolVariant {
  decltype(prepare_pool)* prepare;
  decltype(run_pool)* run;
  const Kernel* kernel;
};
constexpr PoolVariant kFastPool{prepare_pool, run_pool, &kPoolKernel};
constexpr PoolVariant kSmallPool{prepare_small_pool, run_small_pool, &kSmallPoolKernel};

// For a caller that takes its micro-kernels from this subset.
template <Subset kSubset>
constexpr PoolVariant kPoolFor = kSmallCode || pools_directly(kSubset) ? kSmallPool : kFastPool;

}  // namespace tarn
