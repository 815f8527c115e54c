// TFLM's Signal operators.
#pragma once

#include "tarn/compiler/operators/operator.h"
#include "tarn/kernels/signal/complex.h"

namespace tarn::ops {

// In multiply-accumulates, where doubles are in software.
constexpr int64_t kCostOfTwiddle = 1000;

// complex.cc
Status fft_2d(Operation& op);
Status complex_part(Operation& op, ComplexPart part);

// The last axis of a tensor, and how many such rows it has.
struct Rows {
  int32_t count;
  int32_t length;
};
// Refuses a scalar and an empty tensor.
Status read_rows(Operation& op, const Tensor& tensor, Rows* rows);

// signal_frames.cc
Status delay(Operation& op);
Status framer(Operation& op);
Status stacker(Operation& op);
Status overlap_add(Operation& op);

// signal.cc
Status window(Operation& op);
Status auto_scale(Operation& op);
Status real_fft(Operation& op, bool inverse);
Status energy(Operation& op);
Status filter_bank(Operation& op);
Status square_root(Operation& op);
Status subtract_noise(Operation& op);
Status pcan(Operation& op);
Status logarithm(Operation& op);

}  // namespace tarn::ops
