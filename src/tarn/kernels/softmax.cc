#include "tarn/kernels/softmax.h"

#include <math.h>

namespace tarn {
namespace {

// Below, Qn is a 32-bit number with n fraction bits. The polynomial, the Newton iteration and the
// order of their roundings decide the output's bytes, and docs/numerics.md states them.
constexpr int32_t kExponentBits = 26;
constexpr int32_t kSumBits = 19;

int32_t saturating_shift_left(int32_t a, int32_t bits) {
  return static_cast<int32_t>(clamp<int64_t>(a * (int64_t{1} << bits), INT32_MIN, INT32_MAX));
}

// e^x as Q31, for x <= 0 as Q26.
int32_t exp_of_negative(int32_t x) {
  constexpr int32_t kQuarter = 1 << (kExponentBits - 2);
  constexpr int32_t kExpOfMinusEighth = 1895147668;
  constexpr int32_t kThird = 715827883;
  // e^-1/4, e^-1/2, e^-1 and so on to e^-16.
  constexpr int32_t kPowers[] = {1672461947, 1302514674, 790015084, 290630308,
                                 39332535,   720401,     242};
  if (x == 0) return INT32_MAX;

  // x = -1/8 + t - quarters / 4, with |t| <= 1/8. Four terms of the series give e^t - 1.
  const int32_t t = (x & (kQuarter - 1)) * 32 - (1 << 28);
  const int32_t quarters = ~x >> (kExponentBits - 2);
  const int32_t t2 = multiply_high(t, t);
  const int32_t high_terms = multiply_high(t2, t) + rounding_shift_right(multiply_high(t2, t2), 2);
  const int32_t series = t + rounding_shift_right(t2 + multiply_high(high_terms, kThird), 1);
  int32_t result = kExpOfMinusEighth + multiply_high(kExpOfMinusEighth, series);
  for (int32_t bit = 0; quarters >> bit != 0; ++bit) {
    if ((quarters >> bit & 1) != 0) result = multiply_high(result, kPowers[bit]);
  }
  return result;
}

// 1 / d as Q31, for 1 <= d < 2 as an unsigned Q31.
int32_t reciprocal(uint32_t d) {
  constexpr int32_t kOne = 1 << 29;
  constexpr int32_t k48Over17 = 1515870810;
  constexpr int32_t kMinus32Over17 = -1010580540;
  const auto half = static_cast<int32_t>(d >> 1);
  int32_t estimate = k48Over17 + multiply_high(half, kMinus32Over17);  // Of 1 / half, as Q29.
  for (int32_t step = 0; step < 3; ++step) {
    const int32_t error = kOne - multiply_high(half, estimate);
    estimate += saturating_shift_left(multiply_high(estimate, error), 2);
  }
  return saturating_shift_left(estimate, 1);
}

void softmax_quantized(const SoftmaxParams& p, const uint8_t* in, uint8_t* out, int32_t out_bytes,
                       Range wanted) {
  int32_t largest = INT8_MIN;
  for (int32_t c = 0; c < p.extent.channels; ++c)
    largest = max<int32_t>(largest, load<int8_t>(in, c));
  const auto exp_at = [&](int32_t c) {
    const int32_t difference = load<int8_t>(in, c) - largest;
    return difference < -p.farthest ? 0 : exp_of_negative(rescale(difference, p.to_exponent));
  };

  uint64_t sum = 0;
  for (int32_t c = 0; c < p.extent.channels; ++c) {
    sum += rounding_shift_right(exp_at(c), 31 - kSumBits);
  }
  const int32_t top_bit = 63 - __builtin_clzll(sum);
  const int32_t inverse = reciprocal(static_cast<uint32_t>(sum << (63 - top_bit) >> 32));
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
