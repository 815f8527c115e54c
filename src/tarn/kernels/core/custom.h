// The kernel that calls a custom operator. The CustomOperator takes a micro-kernel's place in the
// dispatch table.
#pragma once

#include "tarn/custom_operator.h"
#include "tarn/kernels/core/kernel.h"

namespace tarn {

struct CustomParams {
  uint8_t own[kCustomParamsBytes];  // What the operator's `prepare` wrote.
  int32_t scratch_bytes;            // That it asked for.
  int16_t input_count;              // Any state counts as the last.
  int16_t state_count;
  int32_t output_count;
  int32_t operand_bytes[2 * kMaxCustomTensors + 1];  // Only those in use are stored.

  int32_t operand_count() const { return input_count + output_count; }
  int32_t used_bytes() const {
    return static_cast<int32_t>(offsetof(CustomParams, operand_bytes)) + 4 * operand_count();
  }
};

extern const Kernel kCustomKernel;

}  // namespace tarn
