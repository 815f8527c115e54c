// The stages of an audio front end that take each band's energy to a feature. tarn/audio.h says
// what each does, and docs/numerics.md states the arithmetic. Arrays may lie at any address.
#pragma once

#include "tarn/kernels/core/whole_tensors.h"

namespace tarn {

void take_square_roots(const uint8_t* energies, int32_t count, int32_t shift, uint8_t* out);
extern const Kernel kSquareRootKernel;  // Its one parameter is an int32 count.

struct NoiseParams {
  int32_t count = 0;
  // For even channels, then odd ones.
  uint32_t signal_weights[2] = {};
  uint32_t estimate_weights[2] = {};
  uint32_t least_share = 0;
  uint8_t estimate_bits = 0;
  uint8_t weight_bits = 0;
  bool clamps = false;
  uint8_t unused = 0;
};
void remove_noise(const NoiseParams& params, const uint8_t* signal, uint8_t* estimates,
                  uint8_t* out);
extern const Kernel kNoiseKernel;

constexpr int32_t kPcanGainCount = 125;

struct PcanParams {
  int32_t count = 0;
  int32_t shift = 0;
};
void normalize_by_noise(const PcanParams& params, const uint8_t* signal, const uint8_t* estimates,
                        const uint8_t* gains, uint8_t* out);
extern const Kernel kPcanKernel;

struct LogarithmParams {
  int32_t count = 0;
  int32_t input_shift = 0;
  uint32_t scale = 0;
};
void take_logarithms(const LogarithmParams& params, const uint8_t* signal, uint8_t* out);
extern const Kernel kLogarithmKernel;

}  // namespace tarn
