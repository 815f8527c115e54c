// Integer matrix products on ARC's quad multiply-accumulate.
#pragma once

#include "tarn/backends/arc/detect.h"
#include "tarn/backends/host_stub.h"
#include "tarn/backends/word/halfword_matmul.h"

namespace tarn::arc {

template <class T>
void multiply(const Matmul& m);
template <class T>
void multiply_one_pixel(const Matmul& m);

template <class T>
struct Multiplies {
  static constexpr word::Multiply kManyPixels = TARN_LOOP(ARC, multiply<T>);
  static constexpr word::Multiply kOnePixel = TARN_LOOP(ARC, multiply_one_pixel<T>);
};

constexpr Offer<MatmulLoops> select_matmul(const MatmulKind& kind) {
  return word::select_halfword_matmul<Multiplies>(kind, "QMACH has no float form");
}

}  // namespace tarn::arc
