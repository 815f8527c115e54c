// Pooling, one window at a time.
#pragma once

#include "reference/arithmetic.h"
#include "reference/window.h"

namespace reference {

enum class Pool { kAverage, kMax, kL2 };

Tensor pool(Pool kind, const Tensor& input, const Window& window, Activation activation,
            const Format& format);

}  // namespace reference
