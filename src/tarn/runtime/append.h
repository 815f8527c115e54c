// Writing to a variable. It only moves memory, so the runtime does it, with none of a kernel's
// set-up: a streaming model appends as often as it computes.
#pragma once

#include "tarn/runtime/instance.h"

namespace tarn {

// For a step whose kernel is kAppendKernel.
void append(Instance& instance, const Step& step);

}  // namespace tarn
