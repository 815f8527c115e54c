// The matmul family of a back end that has a Dot, as halfword_products.h describes it.
#pragma once

#include "tarn/backends/word/halfword_products.h"
#include "tarn/backends/word/matmul.h"
#include "tarn/backends/word/matmul_blocking.h"

namespace tarn::word {

template <class T, class Dot>
TARN_INLINE void multiply_one_pixel_by_halfwords(const Matmul& m) {
  if (m.weight_step % 4 != 0) return multiply_one_pixel<T>(m);
  multiply_by_vectors<T, HalfwordVector<T, Dot>>(m);
}

using Multiply = decltype(MatmulLoops::multiply);

template <class T>
constexpr MatmulLoops with_halfword_patches(Multiply multiply) {
  MatmulLoops loops{multiply, sizeof(T) == 1 ? im2col_widened : portable::im2col<T>, Lane::kI16,
                    /*depth_multiple=*/4, /*pixel_block=*/2};
  loops.enough_pixels = kTilePixels / 2;
  return loops;
}

// Own<T> names the back end's two micro-kernels for elements of type T: kManyPixels and kOnePixel.
template <template <class> class Own, class T>
inline constexpr MatmulLoops kHalfwordMatmul = with_halfword_patches<T>(Own<T>::kManyPixels);
template <template <class> class Own, class T>
inline constexpr MatmulLoops kHalfwordMatmulOnePixel{Own<T>::kOnePixel, portable::im2col<T>,
                                                     kLaneOf<T>, 1, 1};

template <template <class> class Own>
TARN_INLINE constexpr Offer<MatmulLoops> select_halfword_matmul(const MatmulKind& kind,
                                                                const char* why_no_floats) {
  if (!kHasMatmul) return {};
  if (kind.element == Lane::kF32) return {nullptr, why_no_floats};
  if (kind.int16_weights) return {nullptr, "int16 weights need 64-bit sums"};
  const bool alone = kind.pixels == 1;
  if (is_kept<int8_t>(kind.element)) {
    return {alone ? &kHalfwordMatmulOnePixel<Own, int8_t> : &kHalfwordMatmul<Own, int8_t>};
  }
  if (!is_kept<int16_t>(kind.element)) return {};
  return {alone ? &kHalfwordMatmulOnePixel<Own, int16_t> : &kHalfwordMatmul<Own, int16_t>};
}

}  // namespace tarn::word
