// SVDF: a fully connected layer gives each filter a new sample, an FIR filter runs over each one's
// history, and every `rank` filters add up to one output.
#pragma once

#include "tarn/backends/signal_loops.h"
#include "tarn/kernels/sequence/product.h"

namespace tarn {

// Without a bias, the history comes in its place.
enum SvdfInput : int32_t { kSvdfFeatures, kSvdfFeatureWeights, kSvdfTimeWeights, kSvdfBias };

struct SvdfParams {
  SvdfParams() : to_output() {}

  ProductParams features;  // Its channels are the filters, and its output has the history's type.
  int32_t batches = 0;
  int32_t rank = 0;
  int32_t taps = 0;
  Multiplier to_history;  // As in Weights.
  union {
    Multiplier to_output;  // For int8.
    ClampRange limits;     // For float.
  };
  int16_t history_zero_point = 0;
  int8_t zero_point = 0;
  uint8_t unused = 0;
};

struct SvdfMicroKernels {
  const MatmulLoops* features;
  const SignalLoops* filters;
  const MapLoop* to_history;  // These two are for int8.
  const MapLoop* to_output;
};

int64_t svdf_scratch_bytes(const SvdfParams& params, const SvdfMicroKernels& micro_kernels);

extern const Kernel kSvdfKernel;

}  // namespace tarn
