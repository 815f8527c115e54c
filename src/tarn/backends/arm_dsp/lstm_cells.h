// The step of an integer LSTM's units on the DSP extension.
#pragma once

#include "tarn/backends/signal_loops.h"

namespace tarn::arm_dsp {

template <class T>
void update_cells(const LstmCells& job);

}  // namespace tarn::arm_dsp
