// One time step of an LSTM's units, once its matrix products are done. docs/numerics.md states the
// arithmetic.
#pragma once

#include "tarn/backends/unary_loops.h"

namespace tarn {

// Each gate has a row of one number for each unit. The three logistic ones lie together.
enum Gate : int32_t { kInputGate, kForgetGate, kOutputGate, kCellGate, kGateCount };

struct CellParams {
  int32_t units = 0;
  int32_t clip = 0;  // The cell's largest magnitude, or a float's bits.
  // The rest is for integers, whose gates have the scale 2^-12 before their functions and 2^-15
  // after.
  Multiplier to_cell;     // For a product of two gates.
  Multiplier to_hidden;   // Likewise.
  int8_t tanh_shift = 0;  // To the left, from the cell's scale to the gates'.
  int8_t zero_point = 0;  // The hidden state's.
  uint8_t unused[2] = {};
};

// A gate is the sum of its rows in `from_input` and `from_hidden`. T is int8 or int16.
template <class T>
void update_cells(const CellParams& params, const int16_t* from_input, const int16_t* from_hidden,
                  int16_t* cells, T* hidden);

// The same in floats, which overwrites `from_hidden`.
void update_cells(const CellParams& params, const UnaryLoops& logistic, const UnaryLoops& tanh,
                  const float* from_input, float* from_hidden, float* cells, float* hidden);

}  // namespace tarn
