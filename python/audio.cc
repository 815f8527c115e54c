// The stages of an audio front end, with no model. Each takes one frame.
#include "tarn/audio.h"

#include <nanobind/stl/array.h>

#include <algorithm>
#include <string>
#include <vector>

#include "bridge.h"

namespace tarn::python {
namespace {

template <class T>
using Vector = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class T>
struct NewVector : NewArray {
  explicit NewVector(size_t size)
      : NewArray(TypeOf<T>::kValue, Shape{static_cast<int32_t>(size)}) {}
  T* elements() const { return static_cast<T*>(data); }
};

void require_size(const char* name, size_t size, size_t expected) {
  if (size == expected) return;
  const std::string message = std::string(name) + " must have " + std::to_string(expected) +
                              " elements, not " + std::to_string(size);
  throw nb::value_error(message.c_str());
}

nb::object window(const Vector<int16_t>& samples, const Vector<int16_t>& weights, int32_t shift) {
  require_size("weights", weights.size(), samples.size());
  const NewVector<int16_t> out(samples.size());
  require(audio::window(samples.data(), weights.data(), out.count, shift, out.elements()));
  return out.array;
}

nb::tuple auto_scale(const Vector<int16_t>& samples) {
  const NewVector<int16_t> out(samples.size());
  int32_t bits = 0;
  require(audio::auto_scale(samples.data(), out.count, out.elements(), &bits));
  return nb::make_tuple(out.array, bits);
}

// Keeps its tables from frame to frame.
class Fft {
 public:
  Fft(const InputArray& like, size_t length, bool inverse)
      : type_(type_of(like)), output_count_(inverse ? length : length + 2) {
    constexpr size_t kLongest = 1 << 16;  // `prepare` refuses any longer.
    memory_.resize(audio::Fft::memory_bytes(type_, std::min(length, kLongest)));
    using Direction = audio::Fft::Direction;
    require(fft_.prepare(type_, length, inverse ? Direction::kInverse : Direction::kForward,
                         {memory_.data(), memory_.size()}));
  }

  nb::object run(const InputArray& input) {
    if (type_of(input) != type_) throw nb::value_error("the array's type is not the FFT's");
    if (type_ == Type::kFloat32) return run_as<float>(input);
    return type_ == Type::kInt16 ? run_as<int16_t>(input) : run_as<int32_t>(input);
  }

 private:
  template <class T>
  nb::object run_as(const InputArray& input) {
    const NewVector<T> out(output_count_);
    require(fft_.run(static_cast<const T*>(input.data()), input.size(), out.elements(), out.count));
    return out.array;
  }

  Type type_;
  size_t output_count_;
  std::vector<uint8_t> memory_;
  audio::Fft fft_;
};

nb::object energy(const Vector<int16_t>& spectrum) {
  const NewVector<uint32_t> out(spectrum.size() / 2);
  require(audio::energy(spectrum.data(), out.count, out.elements()));
  return out.array;
}

nb::object filter_bank(const Vector<uint32_t>& energies, const Vector<int16_t>& weights,
                       const Vector<int16_t>& unweights, const Vector<int16_t>& frequency_starts,
                       const Vector<int16_t>& weight_starts, const Vector<int16_t>& widths) {
  const size_t bands = std::max<size_t>(widths.size(), 1);
  for (const auto* list : {&frequency_starts, &weight_starts, &widths})
    require_size("each list of the bands", list->size(), bands);
  require_size("unweights", unweights.size(), weights.size());
  const NewVector<uint64_t> out(bands - 1);
  require(audio::filter_bank(energies.data(), energies.size(),
                             {out.count, frequency_starts.data(), weight_starts.data(),
                              widths.data(), weights.size(), weights.data(), unweights.data()},
                             out.elements()));
  return out.array;
}

nb::object square_root(const Vector<uint64_t>& energies, int32_t bits) {
  const NewVector<uint32_t> out(energies.size());
  require(audio::square_root(energies.data(), out.count, bits, out.elements()));
  return out.array;
}

// `fractions` are in the order of NoiseOptions.
nb::tuple subtract_noise(const Vector<uint32_t>& signal, const Vector<uint32_t>& estimates,
                         const std::array<uint32_t, 5>& fractions, int32_t smoothing_bits,
                         int32_t fraction_bits, bool clamping) {
  require_size("estimates", estimates.size(), signal.size());
  const NewVector<uint32_t> out(signal.size());
  const NewVector<uint32_t> updated(signal.size());
  std::copy_n(estimates.data(), updated.count, updated.elements());
  const auto& f = fractions;
  require(
      audio::subtract_noise(signal.data(), out.count,
                            {f[0], f[1], f[2], f[3], f[4], smoothing_bits, fraction_bits, clamping},
                            updated.elements(), out.elements()));
  return nb::make_tuple(out.array, updated.array);
}

nb::object pcan(const Vector<uint32_t>& signal, const Vector<uint32_t>& estimates,
                const Vector<int16_t>& gains, int32_t snr_shift) {
  require_size("estimates", estimates.size(), signal.size());
  require_size("gains", gains.size(), audio::kPcanGains);
  int16_t table[audio::kPcanGains];
  std::copy_n(gains.data(), audio::kPcanGains, table);
  const NewVector<uint32_t> out(signal.size());
  require(
      audio::pcan(signal.data(), estimates.data(), out.count, table, snr_shift, out.elements()));
  return out.array;
}

nb::object logarithm(const Vector<uint32_t>& signal, int32_t correction_bits, uint32_t scale) {
  const NewVector<int16_t> out(signal.size());
  require(audio::logarithm(signal.data(), out.count, correction_bits, scale, out.elements()));
  return out.array;
}

}  // namespace

void add_audio(nb::module_& module) {
  module.def("window", window);
  module.def("auto_scale", auto_scale);
  nb::class_<Fft>(module, "Fft")
      .def(nb::init<const InputArray&, size_t, bool>())
      .def("run", &Fft::run);
  module.def("energy", energy);
  module.def("filter_bank", filter_bank);
  module.def("square_root", square_root);
  module.def("subtract_noise", subtract_noise);
  module.def("pcan", pcan);
  module.def("logarithm", logarithm);
}

}  // namespace tarn::python
