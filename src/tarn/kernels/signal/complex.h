// RFFT2D, and the real numbers that can be taken from its results.
#pragma once

#include "tarn/kernels/signal/fft.h"

namespace tarn {

// Each image is cut or padded with zeros to the two lengths. Its rows are transformed, and then the
// columns of their spectra.
struct Fft2dParams {
  FftParams across;
  FftParams down;  // Its length may be 1.
  int32_t images = 0;
  int32_t input_rows = 0;
  int32_t input_columns = 0;
};

extern const Kernel kFft2dKernel;
extern const TableFiller kFft2dTables;

enum class ComplexPart : int32_t { kMagnitude, kReal, kImaginary };

struct ComplexPartParams {
  Extent extent;
  ComplexPart part;
};

extern const Kernel kComplexPartKernel;

}  // namespace tarn
