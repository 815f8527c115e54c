// tarn/audio.h: check the arguments, and call the stages that the Signal operators use.
#include "tarn/audio.h"

#include "tarn/backends/fastest_signal.h"
#include "tarn/kernels/signal/fft.h"
#include "tarn/kernels/signal/loudness.h"
#include "tarn/kernels/signal/spectrum.h"

namespace tarn::audio {
namespace {

static_assert(kPcanGains == kPcanGainCount);

constexpr Status kNullArgument{Code::kInvalidArgument, "a pointer argument is null"};
constexpr Status kBadShift{Code::kInvalidArgument,
                           "a number of bits is negative, or too large for the type it shifts"};

template <class T>
uint8_t* bytes(const T* array) {
  return reinterpret_cast<uint8_t*>(const_cast<T*>(array));
}

// One of a call's arrays.
struct Array {
  template <class T>
  Array(const T* elements, size_t element_count)
      : data(elements), count(element_count), element_bytes(sizeof(T)) {}

  const void* data;
  size_t count;
  size_t element_bytes;
};

Status check_array(const Array& array) {
  if (array.count > kMaxBytes / array.element_bytes) {
    return {Code::kInvalidArgument, "an array is too large: the limit is 1 GiB"};
  }
  return array.data == nullptr && array.count != 0 ? kNullArgument : Status{};
}

// For a stage that may write each element where it read it, if `may_replace`.
Status check_pair(const Array& input, const Array& output, bool may_replace = true) {
  TARN_TRY(check_array(input));
  TARN_TRY(check_array(output));
  const bool replaces =
      may_replace && input.data == output.data && input.element_bytes == output.element_bytes;
  if (replaces || !overlap(input.data, input.count * input.element_bytes, output.data,
                           output.count * output.element_bytes)) {
    return {};
  }
  return {Code::kInvalidArgument, "an output overlaps another array"};
}

bool is_shift(int32_t bits, int32_t width) { return bits >= 0 && bits < width; }

}  // namespace

Status window(const int16_t* samples, const int16_t* weights, size_t count, int32_t shift,
              int16_t* output) {
  TARN_TRY(check_pair({samples, count}, {output, count}));
  TARN_TRY(check_pair({weights, count}, {output, count}));
  if (!is_shift(shift, 32)) return kBadShift;
  apply_window({1, static_cast<int32_t>(count), shift}, bytes(samples), bytes(weights),
               bytes(output));
  return {};
}

Status auto_scale(const int16_t* samples, size_t count, int16_t* output, int32_t* bits) {
  TARN_TRY(check_pair({samples, count}, {output, count}));
  if (bits == nullptr) return kNullArgument;
  *bits = scale_up(bytes(samples), static_cast<int32_t>(count), bytes(output));
  return {};
}

Status Fft::prepare(Type type, size_t length, Direction direction, Memory memory) {
  if (type != Type::kFloat32 && type != Type::kInt16 && type != Type::kInt32) {
    return {Code::kInvalidArgument, "an FFT's type must be float32, int16 or int32"};
  }
  if (const char* const fault = fault_in_fft_length(static_cast<int64_t>(length))) {
    return {Code::kInvalidArgument, fault};
  }
  if (memory.data == nullptr || memory.bytes < memory_bytes(type, length)) {
    return {Code::kInvalidArgument, "the FFT has less memory than Fft::memory_bytes gives"};
  }
  const SignalLoops* const micro_kernel = fastest_signal_loops({SignalOp::kRadix4, lane_of(type)});
  if (micro_kernel == nullptr) return kNoMicroKernel;
  micro_kernel_ = micro_kernel;
  memory_ = align_up(memory.data, 8);
  length_ = static_cast<int32_t>(length);
  type_ = type;
  direction_ = direction;
  const FftParams p{length_, 0, 1, lane_of(type), direction == Direction::kInverse};
  fill_fft_tables(p, memory_ + p.scratch_bytes());
  return {};
}

template <class T>
Status Fft::run(const T* input, size_t count, T* output, size_t output_capacity) {
  if (micro_kernel_ == nullptr || type_ != TypeOf<T>::kValue) {
    return {Code::kInvalidArgument, "the FFT has not been prepared for this type"};
  }
  FftParams p{length_, 0, 1, lane_of(type_), direction_ == Direction::kInverse};
  const auto length = static_cast<size_t>(length_);
  if (p.inverse ? count != length + 2 : count > length) {
    return {
        Code::kInvalidArgument,
        "a spectrum must have the FFT's length plus 2 elements, and samples at most its length"};
  }
  if (output_capacity < static_cast<size_t>(p.output_count())) {
    return {Code::kInvalidArgument, "the output has room for fewer elements than the result has"};
  }
  const Array own(memory_, p.scratch_bytes() + p.table_bytes());
  TARN_TRY(check_pair({input, count}, own, false));
  TARN_TRY(check_pair({output, static_cast<size_t>(p.output_count())}, own, false));
  p.input_count = static_cast<int32_t>(count);
  run_fft<T>(p, *micro_kernel_, memory_ + p.scratch_bytes(), bytes(input), bytes(output), memory_);
  return {};
}

template Status Fft::run(const float*, size_t, float*, size_t);
template Status Fft::run(const int16_t*, size_t, int16_t*, size_t);
template Status Fft::run(const int32_t*, size_t, int32_t*, size_t);

Status energy(const int16_t* spectrum, size_t bins, uint32_t* output) {
  TARN_TRY(check_array({output, bins}));
  TARN_TRY(check_pair({spectrum, 2 * bins}, {output, bins}));
  square_magnitudes(bytes(spectrum), static_cast<int32_t>(bins), bytes(output));
  return {};
}

Status filter_bank(const uint32_t* energies, size_t count, const FilterBank& bank,
                   uint64_t* output) {
  const Array out(output, bank.channels);
  TARN_TRY(check_pair({energies, count}, out));
  const Array arrays[] = {{bank.frequency_starts, bank.channels + 1},
                          {bank.weight_starts, bank.channels + 1},
                          {bank.widths, bank.channels + 1},
                          {bank.weights, bank.weight_count},
                          {bank.unweights, bank.weight_count}};
  for (const Array& array : arrays) TARN_TRY(check_pair(array, out));
  const FilterBankArrays all{
      static_cast<int32_t>(bank.channels), bytes(bank.weights),       bytes(bank.unweights),
      bytes(bank.frequency_starts),        bytes(bank.weight_starts), bytes(bank.widths)};
  if (!all.stays_within(static_cast<int32_t>(count), static_cast<int32_t>(bank.weight_count))) {
    return {Code::kInvalidArgument, "a band reaches past the energies or the weights"};
  }
  sum_bands(all, bytes(energies), bytes(output));
  return {};
}

Status square_root(const uint64_t* energies, size_t count, int32_t bits, uint32_t* output) {
  TARN_TRY(check_pair({energies, count}, {output, count}));
  if (!is_shift(bits, 32)) return kBadShift;
  take_square_roots(bytes(energies), static_cast<int32_t>(count), bits, bytes(output));
  return {};
}

Status subtract_noise(const uint32_t* signal, size_t count, const NoiseOptions& options,
                      uint32_t* estimates, uint32_t* output) {
  TARN_TRY(check_pair({signal, count}, {output, count}));
  TARN_TRY(check_pair({signal, count}, {estimates, count}, false));
  TARN_TRY(check_pair({estimates, count}, {output, count}, false));
  if (!is_shift(options.smoothing_bits, 32) || !is_shift(options.spectral_subtraction_bits, 64)) {
    return kBadShift;
  }
  remove_noise({static_cast<int32_t>(count),
                {options.smoothing, options.alternate_smoothing},
                {options.one_minus_smoothing, options.alternate_one_minus_smoothing},
                options.min_signal_remaining,
                static_cast<uint8_t>(options.smoothing_bits),
                static_cast<uint8_t>(options.spectral_subtraction_bits),
                options.clamping},
               bytes(signal), bytes(estimates), bytes(output));
  return {};
}

Status pcan(const uint32_t* signal, const uint32_t* estimates, size_t count,
            const int16_t (&gains)[kPcanGains], int32_t snr_shift, uint32_t* output) {
  TARN_TRY(check_pair({signal, count}, {output, count}));
  TARN_TRY(check_pair({estimates, count}, {output, count}));
  if (!is_shift(snr_shift, 64)) return kBadShift;
  normalize_by_noise({static_cast<int32_t>(count), snr_shift}, bytes(signal), bytes(estimates),
                     bytes(gains), bytes(output));
  return {};
}

Status logarithm(const uint32_t* signal, size_t count, int32_t input_correction_bits,
                 uint32_t output_scale, int16_t* output) {
  TARN_TRY(check_pair({signal, count}, {output, count}));
  if (!is_shift(input_correction_bits, 32)) return kBadShift;
  take_logarithms({static_cast<int32_t>(count), input_correction_bits, output_scale}, bytes(signal),
                  bytes(output));
  return {};
}

}  // namespace tarn::audio
