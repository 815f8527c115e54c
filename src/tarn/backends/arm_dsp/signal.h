// FIR filters, FFT passes and LSTM units on the DSP extension.
#pragma once

#include "tarn/backends/arm_dsp/detect.h"
#include "tarn/backends/arm_dsp/lstm_cells.h"
#include "tarn/backends/host_stub.h"
#include "tarn/backends/selection.h"

namespace tarn::arm_dsp {

template <class T>
void filter(const Fir& fir);
void combine_fours(const Butterflies& pass);

template <class T>
using Filters = Entry<SignalLoops, SignalOp::kFir, T, T, TARN_LOOP(ARM_DSP, filter<T>)>;
using CombinesFours = Entry<SignalLoops, SignalOp::kRadix4, int16_t, int16_t, nullptr,
                            TARN_LOOP(ARM_DSP, combine_fours)>;
template <class T>
using UpdatesCells = Entry<SignalLoops, SignalOp::kLstmCells, T, T, nullptr, nullptr,
                           TARN_LOOP(ARM_DSP, update_cells<T>)>;

constexpr Offer<SignalLoops> select_signal(const SignalKind& kind) {
  return select_from<SignalLoops, Filters<int8_t>, Filters<int16_t>, CombinesFours,
                     UpdatesCells<int8_t>, UpdatesCells<int16_t>>(
      key_of(kind.op, kind.element, kind.element));
}

}  // namespace tarn::arm_dsp
