// Takes uint8 to the int8 that is 128 less, or back. Its parameters are an Extent.
#pragma once

#include "tarn/kernels/core/kernel.h"

namespace tarn {

extern const Kernel kFlipKernel;

}  // namespace tarn
