// The valid quantisations of a type, and the range that an activation leaves of it.
#pragma once

#include "tarn/backends/loops.h"
#include "tarn/base/exact_float.h"
#include "tarn/base/status.h"

namespace tarn {

inline bool is_valid_scale(float scale) {
  const int32_t bits = bits_of(scale);
  return bits > 0 && bits < kInfinityBits;
}

// Passes for a type that isn't quantised.
Status check_quantization(Type type, Quantization quantization);

// For float32, a quantised type or bool.
ClampRange clamp_range_of(Type type, Quantization quantization = {},
                          Activation activation = Activation::kNone);

}  // namespace tarn
