#include "tarn/kernels/sequence/lstm_cell.h"

#include "tarn/base/interpolation.h"

namespace tarn {
namespace {

// tarn::rescale for a product of two gates, which is at most 2^30 in magnitude.
class GateProduct {
 public:
  explicit GateProduct(Multiplier m)
      : multiplier_(m), bits_(-m.shift), half_(m.shift < 0 ? int32_t{1} << (bits_ - 1) : 0) {}

  TARN_INLINE int32_t operator()(int32_t product) const {
    if (__builtin_expect(half_ == 0, 0)) return unusual(product, multiplier_);
    const int32_t high = multiply_high(product, multiplier_.value);
    return (high + (high >> 31) + half_) >> bits_;
  }

 private:
  static TARN_NOINLINE int32_t unusual(int32_t product, Multiplier m) {
    return saturated<int16_t>(rescale_saturating(product, m));
  }

  Multiplier multiplier_;
  int32_t bits_;
  int32_t half_;
};

void apply(const UnaryLoops& function, const float* in, float* out, int32_t count) {
  MapParams params;
  params.limits = {bit_cast<int32_t>(lowest<float>()), bit_cast<int32_t>(highest<float>())};
  function.map({reinterpret_cast<const uint8_t*>(in), reinterpret_cast<uint8_t*>(out), 1, 1, count,
                0, 0, 0, 0},
               params);
}

}  // namespace

template <class T>
void update_cells(const CellParams& params, const int16_t* from_input, const int16_t* from_hidden,
                  int16_t* cells, T* hidden) {
  constexpr Multiplier kByGate{1 << 30, -14};
  const CellParams p = params;
  const GateProduct to_cell(p.to_cell);
  const GateProduct to_hidden(p.to_hidden);
  const int32_t tanh_factor = 3 << max<int32_t>(p.tanh_shift, 0);
  const int32_t tanh_bits = max<int32_t>(-p.tanh_shift, 0);
  const int32_t tanh_half = 1 << tanh_bits >> 1;
  for (int32_t unit = 0; unit < p.units; ++unit) {
    const auto gate = [&](Gate which) __attribute__((always_inline)) {
      const int32_t index = which * p.units + unit;
      return 3 * saturated<int16_t>(from_input[index] + from_hidden[index]);
    };
    const int32_t kept = GateProduct(kByGate)(logistic_q15(gate(kForgetGate)) * cells[unit]);
    const int32_t added = to_cell(logistic_q15(gate(kInputGate)) * tanh_q15(gate(kCellGate)));
    const int32_t cell =
        clamp(saturated<int16_t>(kept + saturated<int16_t>(added)), -p.clip, p.clip);
    cells[unit] = static_cast<int16_t>(cell);
    const int32_t squashed = tanh_q15((cell * tanh_factor + tanh_half) >> tanh_bits);
    const int32_t result = to_hidden(squashed * logistic_q15(gate(kOutputGate)));
    hidden[unit] = static_cast<T>(saturated<T>(result + p.zero_point));
  }
}

template void update_cells(const CellParams&, const int16_t*, const int16_t*, int16_t*, int8_t*);
template void update_cells(const CellParams&, const int16_t*, const int16_t*, int16_t*, int16_t*);

void update_cells(const CellParams& params, const UnaryLoops& logistic, const UnaryLoops& tanh,
                  const float* from_input, float* from_hidden, float* cells, float* hidden) {
  const int32_t units = params.units;
  const auto clip = bit_cast<float>(params.clip);
  const auto gate = [=](Gate which) { return from_hidden + which * units; };
  for (int32_t i = 0; i < kGateCount * units; ++i) from_hidden[i] += from_input[i];
  apply(logistic, from_hidden, from_hidden, kCellGate * units);
  apply(tanh, gate(kCellGate), gate(kCellGate), units);
  for (int32_t i = 0; i < units; ++i) {
    const float cell = gate(kForgetGate)[i] * cells[i] + gate(kInputGate)[i] * gate(kCellGate)[i];
    cells[i] = clamp(cell, -clip, clip);
  }
  apply(tanh, cells, hidden, units);
  for (int32_t i = 0; i < units; ++i) hidden[i] *= gate(kOutputGate)[i];
}

}  // namespace tarn
