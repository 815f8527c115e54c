// What the checks of pools, reductions and searches share.
#pragma once

#include <functional>

#include "support/expectation.h"
#include "tarn/backend.h"

namespace tarn::test {

// The arguments of one call of the public API. `scratch` is empty if none was asked for.
struct CallBuffers {
  const Backend* backend;
  const void* input;
  void* output;
  size_t output_count;
  Memory scratch;
};

// Makes the call on every back end, in guarded buffers. It must succeed, meet the expectation and
// leave its input alone.
void check_on_every_backend(const ref::Tensor& input, Expectation& expected, size_t scratch_bytes,
                            Random& random, const std::function<Status(const CallBuffers&)>& call);

}  // namespace tarn::test
