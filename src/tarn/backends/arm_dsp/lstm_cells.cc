// It goes in passes, so that each has few enough values for the registers.
#include "tarn/backends/arm_dsp/lstm_cells.h"

#include "tarn/backends/arm_dsp/detect.h"

#if TARN_HAS_ARM_DSP
#include "tarn/backends/arm_dsp/rescale.h"
#include "tarn/backends/portable/lstm_cells.h"

namespace tarn::arm_dsp {
namespace {

// The logistic table at distance / 2^kBits, with kBits more bits. One load gives both points.
template <int32_t kBits>
TARN_INLINE uint32_t interpolate(uint32_t distance) {
  const auto* const table = reinterpret_cast<const uint8_t*>(kLogisticTable.points);
  const auto points = load<uint32_t>(table + 2 * (distance >> kBits));
  const uint32_t low = points & UINT16_MAX;
  return (low << kBits) + (distance & ((1 << kBits) - 1)) * ((points >> 16) - low);
}

// As logistic_q15, for a gate, which never reaches the table's end.
TARN_INLINE int32_t logistic(int32_t x) {
  const auto upper = static_cast<int32_t>(interpolate<9>(max(x, -x)) + (1 << 9)) >> 10;
  return x < 0 ? (1 << 15) - upper : upper;
}

// As tanh_q15. Just before the table's end, the result is the same as past it.
TARN_INLINE int32_t tanh(int32_t x) {
  const uint32_t upper = interpolate<8>(min(max(x, -x), int32_t{255 << 8} - 1));
  const int32_t magnitude = static_cast<int32_t>((upper + (1 << 7)) >> 8) - (1 << 15);
  return x < 0 ? -magnitude : magnitude;
}

// Two gates at a time. `count` is even.
template <int32_t (*kFunction)(int32_t)>
TARN_NOINLINE void apply_to_gates(const int16_t* from_input, int16_t* gates, int32_t count) {
  const auto pair = [](const int16_t* at) {
    return load<uint32_t>(reinterpret_cast<const uint8_t*>(at));
  };
  for (const int16_t* const end = gates + count; gates != end; gates += 2, from_input += 2) {
    const uint32_t sums = add_halves_saturating(pair(from_input), pair(gates));
    gates[0] = static_cast<int16_t>(kFunction(3 * static_cast<int16_t>(sums)));
    gates[1] = static_cast<int16_t>(kFunction(3 * (static_cast<int32_t>(sums) >> 16)));
  }
}

TARN_NOINLINE void renew_cells(const CellParams& p, const int16_t* gates, int16_t* cells) {
  const Shrink by_gate(kByGate);
  const Shrink to_cell(p.to_cell);
  const int32_t units = p.units;
  const int32_t clip = p.clip;
  for (const int16_t* const end = cells + units; cells != end; ++cells, ++gates) {
    const int32_t kept = (by_gate.twice(gates[kForgetGate * units] * *cells) + 1) >> 1;
    const int32_t added =
        saturated_half<int16_t>(to_cell.twice(*gates * gates[kCellGate * units]), 1);
    *cells = static_cast<int16_t>(clamp(saturated<int16_t>(kept + added), -clip, clip));
  }
}

template <class T>
TARN_NOINLINE void write_hidden(const CellParams& p, const int16_t* output_gates,
                                const int16_t* cells, T* hidden) {
  const Shrink to_hidden(p.to_hidden);
  const int32_t addend = 2 * p.zero_point + 1;
  const int32_t factor = 3 << max<int32_t>(p.tanh_shift, 0);
  const int32_t bits = max<int32_t>(-p.tanh_shift, 0);
  for (const T* const end = hidden + p.units; hidden != end;) {
    const int32_t squashed = tanh((*cells++ * factor + (1 << bits >> 1)) >> bits);
    *hidden++ =
        static_cast<T>(saturated_half<T>(to_hidden.twice(squashed * *output_gates++), addend));
  }
}

}  // namespace

template <class T>
void update_cells(const LstmCells& job) {
  const CellParams& p = job.params;
  if (!shrinks(p.to_cell) || !shrinks(p.to_hidden)) return portable::update_cells<T>(job);
  int16_t* const gates = job.from_hidden;
  const int32_t first_tanh = kCellGate * p.units;
  const int32_t odd = p.units & 1;
  apply_to_gates<logistic>(job.from_input, gates, first_tanh - odd);
  apply_to_gates<tanh>(job.from_input + first_tanh + odd, gates + first_tanh + odd, p.units - odd);
  if (odd != 0) {
    const auto gate = [&](int32_t i) {
      return 3 * saturated<int16_t>(job.from_input[i] + gates[i]);
    };
    gates[first_tanh - 1] = static_cast<int16_t>(logistic(gate(first_tanh - 1)));
    gates[first_tanh] = static_cast<int16_t>(tanh(gate(first_tanh)));
  }
  renew_cells(p, gates, job.cells);
  write_hidden(p, gates + kOutputGate * p.units, job.cells, reinterpret_cast<T*>(job.hidden));
}

template void update_cells<int8_t>(const LstmCells&);
template void update_cells<int16_t>(const LstmCells&);

}  // namespace tarn::arm_dsp
#endif  // TARN_HAS_ARM_DSP
