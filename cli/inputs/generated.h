// Input for a model that was given no files.
#pragma once

#include "support/common.h"

namespace tarn::cli {

// `count` elements, the same on every machine for a seed. Plain integers stay 0, since they may be
// axes or indices.
Bytes random_elements(const TensorInfo& tensor, size_t count, uint32_t seed);

std::vector<Bytes> random_inputs(const std::vector<TensorInfo>& tensors);

// Runs `work`, which makes up its own input, and doesn't let the model take the blame for that.
template <class Work>
auto on_generated_input(Work work) {
  try {
    return work();
  } catch (const FailedInference& failure) {
    refuse("{}\nthat was on generated input: give a file for each of the model's inputs",
           failure.what());
  }
}

}  // namespace tarn::cli
