// What a layer's int8 weights and its input's range prove about its sums. Reading every weight
// takes too long on a device, so only a host that compiles ahead of time asks.
#pragma once

#include "tarn/kernels/convolution/requantization.h"

namespace tarn::ops {

struct SumBounds {
  int64_t low = 0;
  int64_t high = 0;
  bool has_lowest_weight = false;  // Converters leave -128 out.
};

// Of one channel's products, without its bias.
SumBounds bounds_of(const uint8_t* row, int32_t depth, int32_t input_zero_point);

// For MatmulKind::bounded_sums.
bool has_bounded_sums(const Requantization& requantization, const uint8_t* weights, int32_t depth);

}  // namespace tarn::ops
