// The stages of an audio front end on either side of its FFT: from a frame of samples to the energy
// in each band. tarn/audio.h says what each does. Arrays may lie at any address.
#pragma once

#include "tarn/kernels/core/whole_tensors.h"

namespace tarn {

struct WindowParams {
  int32_t frames = 1;
  int32_t count = 0;  // In each.
  int32_t shift = 0;
};
void apply_window(const WindowParams& params, const uint8_t* samples, const uint8_t* weights,
                  uint8_t* out);
extern const Kernel kWindowKernel;

// Returns the bits that it shifted by.
int32_t scale_up(const uint8_t* samples, int32_t count, uint8_t* out);
extern const Kernel kAutoScaleKernel;  // Its one parameter is an int32 count.

// Outputs outside `bins` are zeros.
struct EnergyParams {
  int32_t count = 0;
  Range bins;
};
void square_magnitudes(const uint8_t* spectrum, int32_t count, uint8_t* out);
extern const Kernel kEnergyKernel;

// Arrays of int16. The last three have an entry for each of `channels` + 1 bands.
struct FilterBankArrays {
  int32_t channels;
  const uint8_t* weights;
  const uint8_t* unweights;
  const uint8_t* frequency_starts;
  const uint8_t* weight_starts;
  const uint8_t* widths;

  // Whether no band reaches past this many energies and weights.
  bool stays_within(int32_t energy_count, int32_t weight_count) const;
};
void sum_bands(const FilterBankArrays& bank, const uint8_t* energies, uint8_t* out);
extern const Kernel kFilterBankKernel;  // Its one parameter is the int32 number of channels.

}  // namespace tarn
