// The Fourier transform of real samples, and its inverse. Each two samples count as one complex
// number, so the work is a complex FFT of half the length, and one more pass that tells the even
// samples' spectrum from the odd ones'.
#pragma once

#include "tarn/backends/signal_loops.h"
#include "tarn/kernels/core/whole_tensors.h"

namespace tarn {

// A spectrum has length / 2 + 1 complex numbers.
struct FftParams {
  int32_t length = 0;
  int32_t input_count = 0;  // Of each row. Fewer samples than `length` are followed by zeros.
  int32_t rows = 1;
  Lane element = Lane::kF32;
  bool inverse = false;
  uint8_t unused[2] = {};

  int32_t spectrum_count() const { return length + 2; }
  int32_t output_count() const { return inverse ? length : spectrum_count(); }
  int32_t scratch_bytes() const { return length * size_of(element); }
  int32_t table_bytes() const;
};

// Null if this length can be transformed, or else why not.
const char* fault_in_fft_length(int64_t length);

// The tables and the scratch are aligned to 4 bytes.
void fill_fft_tables(const FftParams& params, uint8_t* tables);
template <class T>
void run_fft(const FftParams& p, const SignalLoops& micro_kernel, const uint8_t* memory,
             const uint8_t* in, uint8_t* out, uint8_t* scratch);

extern const Kernel kFftFloatKernel;
extern const Kernel kFftInt16Kernel;
extern const Kernel kFftInt32Kernel;
extern const TableFiller kFftTables;

}  // namespace tarn
