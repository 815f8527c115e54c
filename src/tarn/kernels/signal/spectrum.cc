#include "tarn/kernels/signal/spectrum.h"

namespace tarn {
namespace {

// TFLM keeps the peak in an int16, where the magnitude of -32768 is the lowest value. Later samples
// then replace it, and the louder ones before it wrap when they are scaled. Models were validated
// with that.
TARN_NOINLINE uint32_t wrapping_peak(const uint8_t* samples, int32_t count) {
  int32_t peak = 0;
  for (int32_t i = 0; i < count; ++i) {
    const int32_t sample = load<int16_t>(samples, i);
    peak = static_cast<int16_t>(sample > peak ? sample : max(peak, -sample));
  }
  return peak;
}

void run_window(const WindowParams& p, const WholeTensors& tensors) {
  apply_window(p, tensors.input(0), tensors.input(1), tensors.output());
}

void run_auto_scale(const int32_t& count, const WholeTensors& tensors) {
  store(tensors.output(1), 0, scale_up(tensors.input(0), count, tensors.output(0)));
}

void run_energy(const EnergyParams& p, const WholeTensors& tensors) {
  uint8_t* const out = tensors.output();
  memset(out, 0, p.bins.begin * sizeof(uint32_t));
  square_magnitudes(tensors.input(0) + 4 * p.bins.begin, p.bins.size(), out + 4 * p.bins.begin);
  memset(out + 4 * p.bins.end, 0, (p.count - p.bins.end) * sizeof(uint32_t));
}

void run_filter_bank(const int32_t& channels, const WholeTensors& t) {
  sum_bands({channels, t.input(1), t.input(2), t.input(3), t.input(4), t.input(5)}, t.input(0),
            t.output());
}

}  // namespace

void apply_window(const WindowParams& params, const uint8_t* samples, const uint8_t* weights,
                  uint8_t* out) {
  const WindowParams p = params;
  for (int32_t left = p.frames; left != 0; --left, samples += 2 * p.count, out += 2 * p.count) {
    _Pragma("GCC unroll 4") for (int32_t i = 0; i < p.count; ++i) {
      const int32_t product = load<int16_t>(samples, i) * load<int16_t>(weights, i);
      store(out, i, static_cast<int16_t>(saturated<int16_t>(product >> p.shift)));
    }
  }
}

int32_t scale_up(const uint8_t* samples, int32_t count, uint8_t* out) {
  // Only the top bit of the largest magnitude matters.
  uint32_t magnitudes = 0;
  _Pragma("GCC unroll 4") for (int32_t i = 0; i < count; ++i) {
    const int32_t sample = load<int16_t>(samples, i);
    magnitudes |= max(sample, -sample);
  }
  if (magnitudes > INT16_MAX) magnitudes = wrapping_peak(samples, count);
  const int32_t bits = magnitudes == 0 ? 0 : max(14 - floor_log2(magnitudes), int32_t{0});
  // Two at a time, without the bits that the first would shift into the second.
  const uint32_t kept = ~(((uint32_t{1} << bits) - 1) << 16);
  _Pragma("GCC unroll 4") for (int32_t i = 0; i < count / 2; ++i) {
    store(out, i, load<uint32_t>(samples, i) << bits & kept);
  }
  if (count % 2 != 0) {
    store(out, count - 1, static_cast<uint16_t>(load<uint16_t>(samples, count - 1) << bits));
  }
  return bits;
}

void square_magnitudes(const uint8_t* spectrum, int32_t count, uint8_t* out) {
  for (int32_t bin = 0; bin < count; ++bin) {
    const int32_t re = load<int16_t>(spectrum, 2 * bin);
    const int32_t im = load<int16_t>(spectrum, 2 * bin + 1);
    store(out, bin, static_cast<uint32_t>(re * re) + static_cast<uint32_t>(im * im));
  }
}

bool FilterBankArrays::stays_within(int32_t energy_count, int32_t weight_count) const {
  for (int32_t band = 0; band <= channels; ++band) {
    const int32_t width = load<int16_t>(widths, band);
    const auto fits = [=](const uint8_t* starts, int32_t count) {
      const int32_t start = load<int16_t>(starts, band);
      return start >= 0 && start + width <= count;
    };
    if (width > 0 && !(fits(frequency_starts, energy_count) && fits(weight_starts, weight_count))) {
      return false;
    }
  }
  return true;
}

void sum_bands(const FilterBankArrays& bank, const uint8_t* energies, uint8_t* out) {
  uint64_t rising = 0;
  for (int32_t band = 0; band <= bank.channels; ++band) {
    uint64_t channel = rising;
    rising = 0;
    const int32_t width = load<int16_t>(bank.widths, band);
    if (width > 0) {
      const uint8_t* energy = energies + 4 * load<int16_t>(bank.frequency_starts, band);
      const uint8_t* const weights = bank.weights + 2 * load<int16_t>(bank.weight_starts, band);
      const uint8_t* const unweights = bank.unweights + (weights - bank.weights);
      for (int32_t i = 0; i < width; ++i) {
        const int64_t value = load<uint32_t>(energy, i);
        channel += static_cast<uint64_t>(value * load<int16_t>(weights, i));
        rising += static_cast<uint64_t>(value * load<int16_t>(unweights, i));
      }
    }
    if (band != 0) store(out, band - 1, channel);
  }
}

constexpr Kernel kWindowKernel = whole_tensor_kernel<WindowParams, run_window>();
constexpr Kernel kAutoScaleKernel = whole_tensor_kernel<int32_t, run_auto_scale>();
constexpr Kernel kEnergyKernel = whole_tensor_kernel<EnergyParams, run_energy>();
constexpr Kernel kFilterBankKernel = whole_tensor_kernel<int32_t, run_filter_bank>();

}  // namespace tarn
