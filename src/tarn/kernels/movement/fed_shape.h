// Checks sizes that only arrive at run time against those that the model fixes for an output.
#pragma once

#include "tarn/kernels/core/kernel.h"

namespace tarn {

// Its parameters are the sizes, as a Shape. Its output is one byte that nothing reads.
extern const Kernel kFedShapeKernel;

}  // namespace tarn
