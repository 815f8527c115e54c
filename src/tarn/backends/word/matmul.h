// Matrix products with a plain 32-bit multiplier.
#pragma once

#include "tarn/backends/portable/matmul.h"

namespace tarn::word {

// It copies short runs itself, since they don't repay a call of memcpy.
void im2col_bytes(const Block& block, int32_t zero_point);

void multiply_int8(const Matmul& m);
void multiply_int16(const Matmul& m);
template <class T>
void multiply_one_pixel(const Matmul& m);
void multiply_floats(const Matmul& m);

inline constexpr MatmulLoops kMatmulInt8{multiply_int8, im2col_bytes, Lane::kI8, 1, 2};
inline constexpr MatmulLoops kMatmulInt16{multiply_int16, portable::im2col<int16_t>, Lane::kI16, 1,
                                          2};
template <class T>
inline constexpr MatmulLoops kMatmulOnePixel{multiply_one_pixel<T>, portable::im2col<T>, kLaneOf<T>,
                                             1, 1};
inline constexpr MatmulLoops kMatmulFloat{multiply_floats, portable::im2col<float>, Lane::kF32, 1,
                                          2};

constexpr Offer<MatmulLoops> select_matmul(const MatmulKind& kind) {
  if (!kHasMatmul) return {};
  if (is_kept<float>(kind.element)) return {&kMatmulFloat};
  if (is_kept<int8_t>(kind.element)) {
    return {kind.pixels > 2 ? &kMatmulInt8 : &kMatmulOnePixel<int8_t>};
  }
  if (!is_kept<int16_t>(kind.element)) return {};
  if (kind.int16_weights) return {nullptr, "int16 weights need 64-bit sums"};
  return {kind.pixels > 1 ? &kMatmulInt16 : &kMatmulOnePixel<int16_t>};
}

}  // namespace tarn::word
