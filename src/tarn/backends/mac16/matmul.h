// Integer matrix products on MAC16.
#pragma once

#include "tarn/backends/host_stub.h"
#include "tarn/backends/mac16/detect.h"
#include "tarn/backends/word/halfword_matmul.h"

namespace tarn::mac16 {

template <class T>
void multiply(const Matmul& m);
template <class T>
void multiply_one_pixel(const Matmul& m);

template <class T>
struct Multiplies {
  static constexpr word::Multiply kManyPixels = TARN_LOOP(MAC16, multiply<T>);
  static constexpr word::Multiply kOnePixel = TARN_LOOP(MAC16, multiply_one_pixel<T>);
};

constexpr Offer<MatmulLoops> select_matmul(const MatmulKind& kind) {
  return word::select_halfword_matmul<Multiplies>(kind, "MAC16 has no float instructions");
}

}  // namespace tarn::mac16
