#include "tarn/kernels/sequence/svdf.h"

#include "tarn/backends/portable/loops.h"

namespace tarn {
namespace {

struct Workspace {
  Workspace(const SvdfParams& p, const SvdfMicroKernels& k, ScratchArrays& scratch)
      : features(p.features, false, *k.features, k.to_history, 1, scratch),
        samples(scratch.take(int64_t{size_of(p.features.output)} * p.features.channels)),
        sums(p.features.widens() ? features.spare()
                                 : scratch.take(int64_t{4} * p.features.channels)) {}

  Product features;
  uint8_t* samples;
  uint8_t* sums;
};

// TFLM adds the zero point after it has clamped, so that the sum may wrap. Models were validated
// with that.
template <class T>
void add_zero_point(uint8_t* samples, int32_t count, int32_t zero_point) {
  for (int32_t i = 0; i < count; ++i)
    store(samples, i, static_cast<T>(load<T>(samples, i) + zero_point));
}

// In place. Integers add up as unsigned, so that they wrap.
template <class Sum>
void add_up_units(uint8_t* filters, const uint8_t* bias, int32_t units, int32_t rank) {
  auto* const sums = reinterpret_cast<Sum*>(filters);
  for (int32_t unit = 0; unit < units; ++unit) {
    Sum sum = bias == nullptr ? 0 : load<Sum>(bias, unit);
    for (int32_t i = 0; i < rank; ++i) sum += sums[unit * rank + i];
    sums[unit] = sum;
  }
}

void run(const SvdfParams& p, const WholeTensors& tensors) {
  const auto k = tensors.operands.all_micro_kernels<SvdfMicroKernels>();
  ScratchArrays scratch(tensors.scratch());
  Workspace w(p, k, scratch);
  const bool is_float = is_kept<float>(p.features.element);
  const int32_t element_bytes = is_float ? 4 : 1;
  const int32_t filters = p.features.channels;
  const int32_t units = filters / p.rank;
  const int32_t last = tensors.input_count() - 1;
  const uint8_t* const bias = last > kSvdfBias ? tensors.input(kSvdfBias) : nullptr;
  Fir fir{tensors.input(last),
          w.samples,
          tensors.input(kSvdfTimeWeights),
          p.rank == 1 ? bias : nullptr,
          w.sums,
          filters,
          p.taps,
          p.history_zero_point};
  for (int32_t batch = 0; batch < p.batches; ++batch) {
    const int32_t input_bytes = p.features.depth * element_bytes;
    w.features.set_inputs(tensors.input(kSvdfFeatures) + batch * input_bytes, 1, input_bytes);
    w.features.multiply({tensors.input(kSvdfFeatureWeights), nullptr, p.to_history}, w.samples, 0);
    if (p.history_zero_point != 0) {
      (p.features.widens() ? add_zero_point<int16_t>
                           : add_zero_point<int8_t>)(w.samples, filters, p.history_zero_point);
    }
    k.filters->filter(fir);
    fir.history += filters * p.taps * size_of(p.features.output);

    uint8_t* const out = tensors.output() + batch * units * element_bytes;
    if (is_float) {
      if (p.rank != 1) add_up_units<float>(w.sums, bias, units, p.rank);
      for (int32_t unit = 0; unit < units; ++unit) {
        store(out, unit, portable::clamp_float(load<float>(w.sums, unit), p.limits));
      }
    } else {
      if (p.rank != 1) add_up_units<uint32_t>(w.sums, bias, units, p.rank);
      MapParams to_output;
      to_output.multiplier = p.to_output;
      to_output.zero_point = p.zero_point;
      to_output.limits = {INT8_MIN, INT8_MAX};
      k.to_output->map({w.sums, out, 1, 1, units, 0, 0, 0, 0}, to_output);
    }
  }
}

}  // namespace

int64_t svdf_scratch_bytes(const SvdfParams& params, const SvdfMicroKernels& micro_kernels) {
  ScratchArrays counter;
  const Workspace workspace(params, micro_kernels, counter);
  return counter.bytes();
}

constexpr Kernel kSvdfKernel = whole_tensor_kernel<SvdfParams, run>();

}  // namespace tarn
