// The stages of an audio front end, with no model, arena or interpreter. Each gives the same bytes
// as the Signal operator that it is named after. See docs/audio.md.
//
// On an error nothing is written. An output may be the very array that is the input, where the two
// have one type, but may not overlap it otherwise.
#pragma once

#include "tarn/base/status.h"
#include "tarn/base/tensor.h"

namespace tarn {

struct SignalLoops;

namespace audio {

// SignalWindow: (sample * weight) >> shift, saturated.
Status window(const int16_t* samples, const int16_t* weights, size_t count, int32_t shift,
              int16_t* output);

// SignalFftAutoScale: shifts the samples left as far as the loudest allows, which is `bits`.
Status auto_scale(const int16_t* samples, size_t count, int16_t* output, int32_t* bits);

// SignalRfft and SignalIrfft, in float32, int16 or int32. A spectrum is length / 2 + 1 complex
// numbers, so length + 2 elements. In integers, both directions divide by the length. In floats
// only the inverse does.
class Fft {
 public:
  enum class Direction : uint8_t { kForward, kInverse };

  // What `prepare` needs, at any address.
  static constexpr size_t memory_bytes(Type type, size_t length) {
    return length * (5 * size_of(type) + 2) / 2 + 8;
  }

  // The length is even, at most 65,536, and has no prime factor but 2, 3 and 5. The memory holds
  // tables and working room, and must last as long as this is used.
  Status prepare(Type type, size_t length, Direction direction, Memory memory);

  // Fewer samples than the length are followed by zeros. Input and output may overlap in any way.
  template <class T>
  Status run(const T* input, size_t count, T* output, size_t output_capacity);

 private:
  const SignalLoops* micro_kernel_ = nullptr;
  uint8_t* memory_ = nullptr;
  int32_t length_ = 0;
  Type type_ = Type::kFloat32;
  Direction direction_ = Direction::kForward;
};

// SignalEnergy: the squared magnitude of each of `bins` complex numbers.
Status energy(const int16_t* spectrum, size_t bins, uint32_t* output);

// Triangular filters, as channels + 1 bands. Band b has `widths[b]` energies from
// `frequency_starts[b]`, and as many weights from `weight_starts[b]`. Channel c is the sum of band
// c times its unweights, and band c + 1 times its weights.
struct FilterBank {
  size_t channels = 0;
  const int16_t* frequency_starts = nullptr;
  const int16_t* weight_starts = nullptr;
  const int16_t* widths = nullptr;
  size_t weight_count = 0;
  const int16_t* weights = nullptr;
  const int16_t* unweights = nullptr;
};

// SignalFilterBank. The output has an element for each channel.
Status filter_bank(const uint32_t* energies, size_t count, const FilterBank& bank,
                   uint64_t* output);

// SignalFilterBankSquareRoot: the nearest root, shifted right by the `bits` that auto_scale gave.
Status square_root(const uint64_t* energies, size_t count, int32_t bits, uint32_t* output);

// Fractions have `spectral_subtraction_bits` bits. The alternate ones are for odd channels.
struct NoiseOptions {
  uint32_t smoothing = 0;  // The signal's weight in each new estimate.
  uint32_t one_minus_smoothing = 0;
  uint32_t alternate_smoothing = 0;
  uint32_t alternate_one_minus_smoothing = 0;
  uint32_t min_signal_remaining = 0;
  int32_t smoothing_bits = 0;  // Estimates have this many more bits than the signal.
  int32_t spectral_subtraction_bits = 0;
  bool clamping = false;  // An estimate is never left above the signal.
};

// SignalFilterBankSpectralSubtraction: updates each channel's running estimate of its noise, and
// takes that off. The caller keeps the estimates from frame to frame, and starts them at 0.
Status subtract_noise(const uint32_t* signal, size_t count, const NoiseOptions& options,
                      uint32_t* estimates, uint32_t* output);

constexpr size_t kPcanGains = 125;

// SignalPCAN: multiplies each channel by the gain that a table gives for its noise, shifts that
// right, and compresses it.
Status pcan(const uint32_t* signal, const uint32_t* estimates, size_t count,
            const int16_t (&gains)[kPcanGains], int32_t snr_shift, uint32_t* output);

// SignalFilterBankLog: output_scale * log(signal << input_correction_bits), saturated.
Status logarithm(const uint32_t* signal, size_t count, int32_t input_correction_bits,
                 uint32_t output_scale, int16_t* output);

}  // namespace audio
}  // namespace tarn
