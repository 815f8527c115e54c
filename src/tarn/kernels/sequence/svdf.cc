#include "tarn/kernels/sequence/svdf.h"

#include "tarn/backends/portable/loops.h"

namespace tarn {
namespace {

struct Workspace {
  Workspace(const SvdfParams& p, const SvdfMicroKernels& k, ScratchArrays& scratch)
      : features(p.features, *k.features, 1, scratch),
        samples(scratch.take(int64_t{size_of(p.history)} * p.features.channels)),
        sums(scratch.take(int64_t{4} * p.features.channels)) {}

  Product features;
  uint8_t* samples;
  uint8_t* sums;
};

void rescale_all(const MapLoop& micro_kernel, const uint8_t* sums, uint8_t* out, int32_t count,
                 Multiplier multiplier, int32_t zero_point, ClampRange limits) {
  MapParams params;
  params.multiplier = multiplier;
  params.zero_point = zero_point;
  params.limits = limits;
  micro_kernel.map({sums, out, 1, 1, count, 0, 0, 0, 0}, params);
}

// TFLM adds the zero point after it has clamped, so that the sum may wrap. Models were validated
// with that.
template <class T>
void make_samples(const SvdfParams& p, const MapLoop& micro_kernel, const Workspace& w) {
  const int32_t count = p.features.channels;
  rescale_all(micro_kernel, w.sums, w.samples, count, p.to_history, 0, {lowest<T>(), highest<T>()});
  auto* const samples = reinterpret_cast<T*>(w.samples);
  for (int32_t i = 0; p.history_zero_point != 0 && i < count; ++i) {
    samples[i] = static_cast<T>(samples[i] + p.history_zero_point);
  }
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
  const bool is_float = is_kept<float>(p.history);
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
    w.features.multiply({tensors.input(kSvdfFeatureWeights), nullptr, p.to_history},
                        is_float ? w.samples : w.sums, 4 * filters);
    if (p.history == Lane::kI8) make_samples<int8_t>(p, *k.to_history, w);
    if (p.history == Lane::kI16) make_samples<int16_t>(p, *k.to_history, w);
    k.filters->filter(fir);
    fir.history += filters * p.taps * size_of(p.history);

    uint8_t* const out = tensors.output() + batch * units * element_bytes;
    if (is_float) {
      if (p.rank != 1) add_up_units<float>(w.sums, bias, units, p.rank);
      for (int32_t unit = 0; unit < units; ++unit) {
        store(out, unit, portable::clamp_float(load<float>(w.sums, unit), p.limits));
      }
    } else {
      if (p.rank != 1) add_up_units<uint32_t>(w.sums, bias, units, p.rank);
      rescale_all(*k.to_output, w.sums, out, units, p.to_output, p.zero_point,
                  {INT8_MIN, INT8_MAX});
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
