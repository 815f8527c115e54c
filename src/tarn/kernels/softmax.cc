#include "tarn/kernels/softmax.h"

#include <math.h>

#include "tarn/base/fixed_functions.h"

namespace tarn {
namespace {

// Fraction bits. The order of the roundings decides the output's bytes: see docs/numerics.md.
constexpr int32_t kExponentBits = 26;
constexpr int32_t kSumBits = 19;

void softmax_quantized(const SoftmaxParams& p, const uint8_t* in, uint8_t* out, int32_t out_bytes,
                       Range wanted) {
  int32_t largest = INT8_MIN;
  for (int32_t c = 0; c < p.extent.channels; ++c)
    largest = max<int32_t>(largest, load<int8_t>(in, c));
  const auto exp_at = [&](int32_t c) {
    const int32_t difference = load<int8_t>(in, c) - largest;
    return difference < -p.farthest
               ? 0
               : fixed::exp_of_negative<kExponentBits>(rescale(difference, p.to_exponent));
  };

  uint64_t sum = 0;
  for (int32_t c = 0; c < p.extent.channels; ++c) {
    sum += rounding_shift_right(exp_at(c), 31 - kSumBits);
  }
  const int32_t top_bit = 63 - __builtin_clzll(sum);
  const int32_t inverse = fixed::reciprocal(static_cast<uint32_t>(sum << (63 - top_bit) >> 32));
  const int32_t shift = top_bit - kSumBits + 31 - 8 * out_bytes;
  const int32_t half = 1 << (8 * out_bytes - 1);
  for (int32_t c = wanted.begin; c < wanted.end; ++c) {
    const int32_t steps =
        shift > 31 ? 0 : rounding_shift_right(multiply_high(inverse, exp_at(c)), shift);
    const int32_t stored = min(steps - half, half - 1);
    if (out_bytes == 1) {
      store(out, c - wanted.begin, static_cast<int8_t>(stored));
    } else {
      store(out, c - wanted.begin, static_cast<int16_t>(stored));
    }
  }
}

void softmax_float(const SoftmaxParams& p, const uint8_t* in, uint8_t* out, Range wanted) {
  auto largest = lowest<float>();
  for (int32_t c = 0; c < p.extent.channels; ++c) largest = max(largest, load<float>(in, c));
  float sum = 0;
  for (int32_t c = 0; c < p.extent.channels; ++c) {
    const float value = expf((load<float>(in, c) - largest) * p.beta);
    if (c >= wanted.begin && c < wanted.end) store(out, c - wanted.begin, value);
    sum += value;
  }
  for (int32_t i = 0; i < wanted.size(); ++i) store(out, i, load<float>(out, i) / sum);
}

const SoftmaxParams& params_of(const void* params) {
  return *static_cast<const SoftmaxParams*>(params);
}

Layout layout(const void* params) {
  Layout layout;
  layout.inputs[0] = layout.output = params_of(params).extent;
  layout.whole_channels = true;
  return layout;
}

Region footprint(const void* params, int32_t /*input*/, const Work& work) {
  return {work.region.rows, work.region.columns, {0, params_of(params).extent.channels}};
}

Status run(const void* params, const Operands& operands, const Work& work) {
  const View& in = operands.inputs[0];
  const View& out = operands.output;
  const Region& region = work.region;
  const SoftmaxParams& p = params_of(params);
  for (int32_t row = region.rows.begin; row < region.rows.end; ++row) {
    for (int32_t x = region.columns.begin; x < region.columns.end; ++x) {
      const uint8_t* from = in.at(row, x, 0);
      uint8_t* to = out.at(row, x, region.channels.begin);
      if (has_type(Type::kFloat32) && out.element_bytes == 4) {
        softmax_float(p, from, to, region.channels);
      } else {
        softmax_quantized(p, from, to, out.element_bytes, region.channels);
      }
    }
  }
  return {};
}

}  // namespace

SoftmaxParams::SoftmaxParams(const Extent& tensor, float beta_value, float input_scale)
    : extent(tensor), beta(beta_value) {
  if (beta > 0) to_exponent = multiplier_of(beta, input_scale, 1, kExponentBits);
  if (to_exponent.shift > 31) to_exponent = {INT32_MAX, 31};
  if (to_exponent.shift < -31) to_exponent = {};
  farthest = (31 << kExponentBits) >> max(to_exponent.shift, int32_t{0});
}

constexpr Kernel kSoftmaxKernel{layout, footprint, run, nullptr};

}  // namespace tarn
