#include "tarn/kernels/elementwise/normalize.h"

#include "tarn/base/fixed_functions.h"
#include "tarn/base/float_functions.h"
#include "tarn/base/interpolation.h"

namespace tarn {
namespace {

// Fraction bits. The order of the roundings decides the output's bytes: see docs/numerics.md.
constexpr int32_t kExponentBits = 26;
constexpr int32_t kSumBits = 19;

template <class T>
TARN_INLINE_FOR_SPEED T largest_of(const uint8_t* in, int32_t count) {
  T largest = lowest<T>();
  for (int32_t c = 0; c < count; ++c) largest = max(largest, load<T>(in, c));
  return largest;
}

// Calls output_at(channel) for the wanted channels, and stores what it gives.
template <class T, class OutputAt>
TARN_INLINE void write(uint8_t* out, Range wanted, OutputAt output_at) {
  for (int32_t c = wanted.begin; c < wanted.end; ++c) {
    store(out, c - wanted.begin, static_cast<T>(output_at(c)));
  }
}

int32_t top_bit(uint64_t x) { return 63 - __builtin_clzll(x); }

// e^x for an int8 channel's distance below the largest.
class Powers {
 public:
  TARN_INLINE explicit Powers(const NormalizeParams& p)
      : to_exponent_(p.to_exponent),
        farthest_((31 << kExponentBits) >> max(to_exponent_.shift, int32_t{0})) {}

  // Its exponent might not fit Q26, and its probability is 0.
  bool is_too_far(int32_t distance) const { return distance > farthest_; }
  int32_t exponent(int32_t distance) const { return rescale(-distance, to_exponent_); }
  int32_t operator[](int32_t distance) const {
    return is_too_far(distance) ? 0 : fixed::exp_of_negative<kExponentBits>(exponent(distance));
  }

 private:
  Multiplier to_exponent_;
  int32_t farthest_;
};

// `powers` are those, or a table of them.
template <class AnyPowers>
TARN_INLINE_FOR_SPEED uint64_t sum_of_powers(const AnyPowers& powers, const uint8_t* in,
                                             int32_t count, int32_t largest) {
  constexpr int32_t kBits = 31 - kSumBits;
  uint64_t sum = 0;
  for (int32_t c = 0; c < count; ++c) {
    sum +=
        (static_cast<uint32_t>(powers[largest - load<int8_t>(in, c)]) + (1 << kBits >> 1)) >> kBits;
  }
  return sum;
}

template <class AnyPowers>
TARN_INLINE_FOR_SPEED void softmax_from_int8(const AnyPowers& powers, int32_t channels,
                                             const uint8_t* in, uint8_t* out, Range wanted,
                                             int32_t out_bits) {
  const int32_t largest = largest_of<int8_t>(in, channels);
  const uint64_t sum = sum_of_powers(powers, in, channels, largest);
  const int32_t top = top_bit(sum);
  const int32_t shift = top - kSumBits + 31 - out_bits;
  // A shift of more than 31 would leave nothing.
  const int32_t inverse =
      shift > 31 ? 0 : fixed::reciprocal(static_cast<uint32_t>(sum << (63 - top) >> 32));
  const int32_t bits = min(shift, int32_t{31}) - 1;
  const int32_t half = 1 << (out_bits - 1);
  for (int32_t c = wanted.begin; c < wanted.end; ++c) {
    const int32_t steps =
        ((multiply_high(inverse, powers[largest - load<int8_t>(in, c)]) >> bits) + 1) >> 1;
    const int32_t stored = min(steps - half, half - 1);
    out_bits == 8 ? store(out, c - wanted.begin, static_cast<int8_t>(stored))
                  : store(out, c - wanted.begin, static_cast<int16_t>(stored));
  }
}

const NormalizeParams& params_of(const void* params) {
  return *static_cast<const NormalizeParams*>(params);
}

Layout layout(const void* params) {
  Layout layout;
  layout.inputs[0] = layout.output = params_of(params).extent;
  layout.whole_channels = true;
  layout.elementwise = true;
  return layout;
}

Region footprint(const void* params, int32_t /*input*/, const Work& work) {
  return {work.region.rows, work.region.columns, {0, params_of(params).extent.channels}};
}

// Calls normalize(in, out) for each pixel. That reads all the channels of `in`, and writes the
// wanted ones. With all wanted, `out` may be `in`.
template <class Normalize>
TARN_INLINE Status for_each_pixel(const Operands& operands, const Region& region,
                                  Normalize normalize) {
  for (int32_t row = region.rows.begin; row < region.rows.end; ++row) {
    const uint8_t* in = operands.inputs[0].at(row, region.columns.begin, 0);
    uint8_t* out = operands.output.at(row, region.columns.begin, region.channels.begin);
    for (int32_t x = region.columns.begin; x < region.columns.end; ++x) {
      normalize(in, out);
      in += operands.inputs[0].column_stride;
      out += operands.output.column_stride;
    }
  }
  return {};
}

using NormalizePixel = void(const NormalizeParams&, const uint8_t* in, uint8_t* out, Range wanted);

Status run_pixels(NormalizePixel* normalize, const void* params, const Operands& operands,
                  const Work& work) {
  return for_each_pixel(operands, work.region, [&](const uint8_t* in, uint8_t* out) {
    normalize(params_of(params), in, out, work.region.channels);
  });
}

template <NormalizePixel* kNormalize>
Status run(const void* params, const Operands& operands, const Work& work) {
  return run_pixels(kNormalize, params, operands, work);
}

Layout tabled_layout(const void* params) {
  Layout result = layout(params);
  result.table_bytes = kSoftmaxTableBytes;
  return result;
}

void fill_table(const TableSources& sources, uint8_t* table) {
  const Powers powers(params_of(sources.params));
  for (int32_t distance = 0; distance <= UINT8_MAX; ++distance)
    store(table, distance, powers[distance]);
}

// In a fused group, a table may have any alignment.
struct TabledPowers {
  const uint8_t* table;

  TARN_INLINE int32_t operator[](int32_t distance) const { return load<int32_t>(table, distance); }
};

Status run_with_table(const void* params, const Operands& operands, const Work& work) {
  const TabledPowers powers{operands.tables};
  const int32_t channels = params_of(params).extent.channels;
  const Range wanted = work.region.channels;
  return for_each_pixel(operands, work.region, [=](const uint8_t* in, uint8_t* out) {
    softmax_from_int8(powers, channels, in, out, wanted, 8);
  });
}

void l2_normalize_float(const NormalizeParams& p, const uint8_t* in, uint8_t* out, Range wanted) {
  constexpr float kLeastNorm = 1e-6F;
  float sum = 0;
  for (int32_t c = 0; c < p.extent.channels; ++c) sum += load<float>(in, c) * load<float>(in, c);
  const float norm = max(__builtin_sqrtf(sum), kLeastNorm);
  write<float>(out, wanted, [&](int32_t c) { return load<float>(in, c) / norm; });
}

void l2_normalize_int8(const NormalizeParams& p, const uint8_t* in, uint8_t* out, Range wanted) {
  const int32_t zero_point = p.zero_point;
  const auto centred = [&](int32_t c) { return load<int8_t>(in, c) - zero_point; };
  uint64_t sum = 0;
  for (int32_t c = 0; c < p.extent.channels; ++c) {
    sum += static_cast<uint32_t>(centred(c) * centred(c));
  }
  Multiplier scale = fixed::inverse_sqrt(sum);
  scale.shift += 7;
  write<int8_t>(out, wanted, [&](int32_t c) {
    return clamp<int32_t>(rescale(centred(c), scale), INT8_MIN, INT8_MAX);
  });
}

void log_softmax_float(const NormalizeParams& p, const uint8_t* in, uint8_t* out, Range wanted) {
  const auto largest = largest_of<float>(in, p.extent.channels);
  float sum = 0;
  for (int32_t c = 0; c < p.extent.channels; ++c) sum += real::exp(load<float>(in, c) - largest);
  const float log_of_sum = real::log(sum);
  write<float>(out, wanted, [&](int32_t c) { return load<float>(in, c) - largest - log_of_sum; });
}

void log_softmax_int8(const NormalizeParams& p, const uint8_t* in, uint8_t* out, Range wanted) {
  const Powers powers(p);
  const int32_t largest = largest_of<int8_t>(in, p.extent.channels);
  const uint64_t sum = sum_of_powers(powers, in, p.extent.channels, largest);
  const int32_t excess = max(top_bit(sum) - 30, int32_t{0});
  const int32_t log_of_sum = fixed::log(static_cast<int32_t>(sum >> excess), kSumBits - excess);
  write<int8_t>(out, wanted, [&](int32_t c) -> int32_t {
    const int32_t distance = largest - load<int8_t>(in, c);
    if (powers.is_too_far(distance)) return INT8_MIN;
    const int32_t q26 = max<int32_t>(powers.exponent(distance), -(1 << 30));
    const int32_t sixteenths = rounding_shift_right(q26 - min<int32_t>(log_of_sum, 1 << 30), 22);
    return clamp<int32_t>(sixteenths + INT8_MAX, INT8_MIN, INT8_MAX);
  });
}

void softmax_float(const NormalizeParams& p, const uint8_t* in, uint8_t* out, Range wanted) {
  const int32_t channels = p.extent.channels;
  const auto largest = largest_of<float>(in, channels);
  const float beta = p.beta;
  float sum = 0;
  const auto exponent = [&](int32_t c) { return (load<float>(in, c) - largest) * beta; };
  for (int32_t c = 0; c < wanted.begin; ++c) sum += real::exp(exponent(c));
  for (int32_t c = wanted.begin; c < wanted.end; ++c) {
    const float x = exponent(c);
    const bool is_usual = !kSmallCode && real::has_normal_exp(x);
    const float value = __builtin_expect(is_usual, 1) ? real::normal_exp(x) : real::exp(x);
    store(out, c - wanted.begin, value);
    sum += value;
  }
  for (int32_t c = wanted.end; c < channels; ++c) sum += real::exp(exponent(c));
  const float share = 1 / sum;
  for (int32_t i = 0; i < wanted.size(); ++i) store(out, i, load<float>(out, i) * share);
}

void softmax_int8(const NormalizeParams& p, const uint8_t* in, uint8_t* out, Range wanted) {
  softmax_from_int8(Powers(p), p.extent.channels, in, out, wanted, 8);
}

void softmax_int8_to_int16(const NormalizeParams& p, const uint8_t* in, uint8_t* out,
                           Range wanted) {
  softmax_from_int8(Powers(p), p.extent.channels, in, out, wanted, 16);
}

void softmax_int16(const NormalizeParams& p, const uint8_t* in, uint8_t* out, Range wanted) {
  const Multiplier m = p.to_exponent;
  const int32_t channels = p.extent.channels;
  const auto largest = largest_of<int16_t>(in, channels);
  uint64_t sum = 0;
  for (int32_t c = 0; c < channels; ++c) {
    const int32_t exponent = rescale_saturating(load<int16_t>(in, c) - largest, m);
    const int32_t power = kExpTable(max<int32_t>(exponent + INT16_MAX, INT16_MIN));
    if (c >= wanted.begin && c < wanted.end) {
      store(out, c - wanted.begin, static_cast<int16_t>(power));
    }
    sum += power;
  }
  // The sum is 2^top times a number from 1 to 2, which the table takes as an int16.
  const int32_t top = top_bit(sum);
  const auto q16 = static_cast<int32_t>(((sum << 17 >> top) + 1) >> 1);
  const int32_t inverse = kReciprocalTable(min<int32_t>(q16 - (3 << 15), INT16_MAX));
  for (int32_t i = 0; i < wanted.size(); ++i) {
    const int32_t share = top > 31 ? 0 : rounding_shift_right(load<int16_t>(out, i) * inverse, top);
    store(out, i, static_cast<int16_t>(min<int32_t>(share, INT16_MAX)));
  }
}

}  // namespace

Multiplier softmax_int8_multiplier(float input_scale, float beta) {
  if (beta == 0) return {};
  const Multiplier m = multiplier_of(beta, input_scale, 1, kExponentBits);
  if (m.shift > 31) return {INT32_MAX, 31};
  return m.shift < -31 ? Multiplier{} : m;
}

// To the steps of kExpTable. Their size is no float, so this takes doubles.
Multiplier softmax_int16_multiplier(float input_scale, float beta) {
  constexpr double kStep = 10.0 / 65535;
  const auto bits = bit_cast<uint64_t, double>(Exact<double>(input_scale) * beta / kStep);
  const auto shift = static_cast<int32_t>(bits >> 52 & 0x7FF) - 1022;
  const uint64_t value = (((bits >> 21 & INT32_MAX) | uint64_t{1} << 31) + 1) >> 1;
  return within_32_bits(value > INT32_MAX ? Multiplier{1 << 30, shift + 1}
                                          : Multiplier{static_cast<int32_t>(value), shift});
}

constexpr Kernel kL2NormalizeFloatKernel{layout, footprint, run<l2_normalize_float>};
constexpr Kernel kL2NormalizeInt8Kernel{layout, footprint, run<l2_normalize_int8>};
constexpr Kernel kLogSoftmaxFloatKernel{layout, footprint, run<log_softmax_float>};
constexpr Kernel kLogSoftmaxInt8Kernel{layout, footprint, run<log_softmax_int8>};
constexpr Kernel kSoftmaxFloatKernel{layout, footprint, run<softmax_float>};
constexpr Kernel kSoftmaxInt8Kernel{layout, footprint, run<softmax_int8>};
constexpr Kernel kTabledSoftmaxKernel{tabled_layout, footprint, run_with_table};
constexpr TableFiller kSoftmaxTable{fill_table};
constexpr Kernel kSoftmaxInt8ToInt16Kernel{layout, footprint, run<softmax_int8_to_int16>};
constexpr Kernel kSoftmaxInt16Kernel{layout, footprint, run<softmax_int16>};

}  // namespace tarn
