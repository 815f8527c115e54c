// The micro-kernels for filters and Fourier transforms, under the rules of loops.h.
#pragma once

#include "tarn/backends/loops.h"

namespace tarn {

enum class SignalOp : uint8_t {
  kFir,     // Of float, int8 or int16.
  kRadix4,  // Of float, int16 or int32.
};

struct SignalKind {
  SignalOp op;
  Lane element;
};

// One sample's step of many FIR filters. Each drops the oldest sample of its history and takes a
// new one, then sums (sample - zero_point) * weight. Sums are float, or int32 and wrap.
struct Fir {
  uint8_t* history;        // [filters][taps], the oldest first. It is aligned to its elements.
  const uint8_t* newest;   // [filters], aligned.
  const uint8_t* weights;  // [filters][taps]
  uint8_t* sums;           // [filters], aligned.
  int32_t filters;
  int32_t taps;
  int32_t zero_point;
};

// One pass of a decimation-in-time FFT, in place. Each four transforms of length `span` that lie in
// a row become one. A complex number is a real and an imaginary element, and both arrays are
// aligned to 4 bytes. portable/butterflies.h has the arithmetic, which in integers also divides by
// four.
struct Butterflies {
  uint8_t* data;
  const uint8_t* twiddles;  // [3][span]. Those of an inverse transform are conjugated already.
  int32_t groups;
  int32_t span;
  bool inverse;
};

// Each operation has only its own.
struct SignalLoops {
  void (*filter)(const Fir&);
  void (*combine)(const Butterflies&) = nullptr;
};

}  // namespace tarn
