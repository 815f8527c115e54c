// Layers that multiply by weights. The bias may be null.
#pragma once

#include "reference/arithmetic.h"
#include "reference/window.h"

namespace reference {

struct Layer {
  const Tensor& input;
  const Tensor& weights;
  const Tensor* bias;
  Activation activation;
  Format format;
};

// Weights are [outputs, height, width, inputs].
Tensor convolve(const Layer& layer, const Window& window);

// Weights are [1, height, width, outputs], with a whole number of outputs for each input.
Tensor convolve_depthwise(const Layer& layer, const Window& window);

// Weights are [outputs, depth].
Tensor connect_fully(const Layer& layer, bool keep_dims);

}  // namespace reference
