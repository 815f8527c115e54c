// Operators that scale each pixel by a sum over its channels: SOFTMAX, LOG_SOFTMAX and
// L2_NORMALIZATION.
#pragma once

#include "tarn/base/fixed_point.h"
#include "tarn/kernels/core/kernel.h"

namespace tarn {

struct NormalizeParams {
  Extent extent;
  union {
    int32_t zero_point = 0;  // The input's.
    float beta;              // Of a float softmax.
  };
  Multiplier to_exponent;  // For a difference of stored values.
};

Multiplier softmax_int8_multiplier(float input_scale, float beta);
Multiplier softmax_int16_multiplier(float input_scale, float beta);

// The quantised ones write the quantisation that the format fixes for each.
extern const Kernel kL2NormalizeFloatKernel;
extern const Kernel kL2NormalizeInt8Kernel;
extern const Kernel kLogSoftmaxFloatKernel;
extern const Kernel kLogSoftmaxInt8Kernel;
extern const Kernel kSoftmaxFloatKernel;
extern const Kernel kSoftmaxInt8Kernel;
extern const Kernel kSoftmaxInt8ToInt16Kernel;
extern const Kernel kSoftmaxInt16Kernel;

// An int8 is at most 255 below its pixel's largest, so a table can hold all its exponentials.
constexpr int32_t kSoftmaxTableEntries = 256;
constexpr int32_t kSoftmaxTableBytes = kSoftmaxTableEntries * kBytes<int32_t>;
extern const Kernel kTabledSoftmaxKernel;
extern const TableFiller kSoftmaxTable;

}  // namespace tarn
