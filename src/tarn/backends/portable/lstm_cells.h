// The portable step of an integer LSTM's units.
#pragma once

#include "tarn/backends/signal_loops.h"
#include "tarn/base/interpolation.h"

namespace tarn::portable {

// tarn::rescale for a product of two int16, without overflow.
class ProductScale {
 public:
  TARN_INLINE explicit ProductScale(Multiplier m)
      : multiplier_(m), half_(m.shift < 0 ? int32_t{1} << (-m.shift - 1) : 0) {}

  TARN_INLINE int32_t operator()(int32_t product) const {
    if (__builtin_expect(half_ == 0, 0)) return enlarge(product, multiplier_);
    const int32_t high = multiply_high(product, multiplier_.value);
    return (high + (high >> 31) + half_) >> -multiplier_.shift;
  }

 private:
  static TARN_NOINLINE int32_t enlarge(int32_t product, Multiplier m) {
    return clamp<int32_t>(rescale_saturating(product, m), -(1 << 17), 1 << 17);
  }

  Multiplier multiplier_;
  int32_t half_;
};

// It goes in passes, so that each has few enough values for a small core's registers.
template <class T>
void update_cells(const LstmCells& job) {
  const int32_t units = job.params.units;
  int16_t* const gates = job.from_hidden;
  const int16_t* const from_input = job.from_input;
  const auto gate = [=](int32_t i) { return 3 * saturated<int16_t>(from_input[i] + gates[i]); };
  int32_t i = 0;
  for (; i < kCellGate * units; ++i) gates[i] = static_cast<int16_t>(logistic_q15(gate(i)));
  for (; i < kGateCount * units; ++i) gates[i] = static_cast<int16_t>(tanh_q15(gate(i)));

  const CellParams p = job.params;
  const ProductScale to_cell(p.to_cell);
  for (int32_t unit = 0; unit < units; ++unit) {
    const int32_t kept = ProductScale(kByGate)(gates[kForgetGate * units + unit] * job.cells[unit]);
    const int32_t added = to_cell(gates[unit] * gates[kCellGate * units + unit]);
    const int32_t cell = saturated<int16_t>(kept + saturated<int16_t>(added));
    job.cells[unit] = static_cast<int16_t>(clamp(cell, -p.clip, p.clip));
  }

  const ProductScale to_hidden(p.to_hidden);
  const int32_t factor = 3 << max<int32_t>(p.tanh_shift, 0);
  const int32_t bits = max<int32_t>(-p.tanh_shift, 0);
  const int16_t* const cells = job.cells;
  auto* const hidden = reinterpret_cast<T*>(job.hidden);
  for (int32_t unit = 0; unit < units; ++unit) {
    const int32_t squashed = tanh_q15((cells[unit] * factor + (1 << bits >> 1)) >> bits);
    const int32_t result = to_hidden(squashed * gates[kOutputGate * units + unit]);
    hidden[unit] = static_cast<T>(saturated<T>(result + p.zero_point));
  }
}

}  // namespace tarn::portable
