// The micro-kernels for signals in time: filters, Fourier transforms and an LSTM's units. The rules
// of loops.h hold, but that arrays are aligned where a comment or their type says so.
#pragma once

#include "tarn/backends/loops.h"

namespace tarn {

enum class SignalOp : uint8_t {
  kFir,        // Of float, int8 or int16.
  kRadix4,     // Of float, int16 or int32.
  kLstmCells,  // With a hidden state of int8 or int16.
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
  const uint8_t* bias;     // [filters], which the sums start from, or null.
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

// Each of an LSTM's gates has a row of one number for each unit. The three logistic ones lie
// together.
enum Gate : int32_t { kInputGate, kForgetGate, kOutputGate, kCellGate, kGateCount };

// Gates have the scale 2^-12 before their functions, and 2^-15 after. This takes a cell times a
// gate back to a cell.
constexpr Multiplier kByGate{1 << 30, -14};

struct CellParams {
  int32_t units = 0;
  int32_t clip = 0;       // A cell's largest magnitude. A float layer has a float's bits here.
  Multiplier to_cell;     // For a product of two gates.
  Multiplier to_hidden;   // Likewise.
  int8_t tanh_shift = 0;  // To the left, from the cells' scale to the gates'. From -18 to 14.
  int8_t zero_point = 0;  // The hidden state's.
  uint8_t unused[2] = {};
};

// One time step, once the matrix products are done. docs/numerics.md states the arithmetic.
struct LstmCells {
  const CellParams& params;
  // A gate is the sum of its rows in these two. The second may be overwritten.
  const int16_t* from_input;
  int16_t* from_hidden;
  int16_t* cells;
  uint8_t* hidden;  // Aligned.
};

// Each operation has only its own.
struct SignalLoops {
  void (*filter)(const Fir&);
  void (*combine)(const Butterflies&) = nullptr;
  void (*update)(const LstmCells&) = nullptr;
};

}  // namespace tarn
