// Portable filters, FFT passes and LSTM units.
#pragma once

#include "tarn/backends/portable/butterflies.h"
#include "tarn/backends/portable/lstm_cells.h"
#include "tarn/backends/selection.h"

namespace tarn::portable {

template <class T>
void filter(const Fir& job) {
  using Sum = Select<kIsFloat<T>, float, uint32_t>;
  const Fir fir = job;  // A local copy, which stores can't alias.
  auto* history = reinterpret_cast<T*>(fir.history);
  const uint8_t* weights = fir.weights;
  for (int32_t i = 0; i < fir.filters; ++i, history += fir.taps, weights += fir.taps * kBytes<T>) {
    Sum sum = fir.bias == nullptr ? 0 : load<Sum>(fir.bias, i);
    // From the newest down, each sample takes the place of the one before it.
    T sample = reinterpret_cast<const T*>(fir.newest)[i];
    for (int32_t tap = fir.taps - 1; tap >= 0; --tap) {
      const Sum centred = kIsFloat<T> ? sample : static_cast<Sum>(sample - fir.zero_point);
      sum += centred * static_cast<Sum>(load<T>(weights, tap));
      swap(sample, history[tap]);
    }
    reinterpret_cast<Sum*>(fir.sums)[i] = sum;
  }
}

template <class T>
using Filters = Entry<SignalLoops, SignalOp::kFir, T, T, &filter<T>>;
template <class T>
using CombinesFours = Entry<SignalLoops, SignalOp::kRadix4, T, T, nullptr, &combine_fours<T>>;
template <class T>
using UpdatesCells =
    Entry<SignalLoops, SignalOp::kLstmCells, T, T, nullptr, nullptr, &update_cells<T>>;

constexpr Offer<SignalLoops> select_signal(const SignalKind& kind) {
  return select_from<SignalLoops, Filters<float>, Filters<int8_t>, Filters<int16_t>,
                     CombinesFours<float>, CombinesFours<int16_t>, CombinesFours<int32_t>,
                     UpdatesCells<int8_t>, UpdatesCells<int16_t>>(
      key_of(kind.op, kind.element, kind.element));
}

}  // namespace tarn::portable
