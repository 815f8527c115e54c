#include "tarn/kernels/signal/loudness.h"

namespace tarn {
namespace {

// The floor of the root of x >= 2^30, by Newton's method from the tangent at 2^32.
uint32_t root_of_word(uint32_t x) {
  uint32_t root = (x >> 17) + (1 << 15);
  TARN_UNROLL for (int32_t i = 0; i < 3; ++i) root = (root + x / root) >> 1;
  root = min(root, uint32_t{UINT16_MAX});
  return root * root > x ? root - 1 : root;
}

// The nearest root. That of a number below 2^32 is held to 16 bits, as TFLM holds it.
uint32_t nearest_root(uint64_t x) {
  if (x == 0) return 0;
  const int32_t spare_bits = __builtin_clzll(x) / 2;
  const uint64_t full = x << 2 * spare_bits;
  const auto top = static_cast<uint32_t>(full >> 32);
  // One step of long division gives 16 more bits, which are at most 1 too large.
  const uint32_t high = root_of_word(top);
  const uint32_t low = ((top - high * high) << 15 | static_cast<uint32_t>(full) >> 17) / high;
  uint32_t root = (high << 16 | min(low, uint32_t{UINT16_MAX})) >> spare_bits;
  if (uint64_t{root} * root > x) --root;
  const bool is_largest = root == UINT16_MAX || root == UINT32_MAX;
  return x - uint64_t{root} * root > root && !is_largest ? root + 1 : root;
}

// The top `bits` of x >= 1 after its leading one.
TARN_INLINE int32_t mantissa_of(uint32_t x, int32_t bits) {
  return static_cast<int32_t>(x << __builtin_clz(x) << 1 >> (32 - bits));
}

// The table has the gains at 0, 1 and 2, then a quadratic for each octave.
int32_t gain_at(uint32_t noise, const uint8_t* table) {
  if (noise <= 2) return load<int16_t>(table, static_cast<int32_t>(noise));
  const auto coefficient = [=](int32_t power) -> int32_t {
    return load<int16_t>(table, 4 * floor_log2(noise) - 2 + power);
  };
  const int32_t x = mantissa_of(noise, 10);
  const int32_t slope = (coefficient(2) * x >> 5) + coefficient(1) * 32;
  const auto rise = static_cast<int32_t>(static_cast<uint32_t>(slope) * x + (1 << 14)) >> 15;
  return static_cast<int16_t>(coefficient(0) + rise);
}

// 2^16 * (log2(1 + x) - x) at x = i / 128.
struct Log2Excess {
  uint16_t at[129] = {};

  constexpr Log2Excess() {
    constexpr double kLogOf2 = 0.69314718055994530942;
    for (int32_t i = 0; i < 128; ++i) {
      const double s = i / (256.0 + i);  // log(1 + x) is 2 atanh(s).
      double sum = 0;
      for (int32_t n = 31; n > 0; n -= 2) sum = sum * s * s + 2.0 / n;
      at[i] = static_cast<uint16_t>(
          (static_cast<int32_t>((s * sum / kLogOf2 * 128 - i) * 1024) + 1) / 2);
    }
  }
};
constexpr Log2Excess kLog2Excess;

// With 16 fraction bits, for x >= 1.
uint32_t natural_log(uint32_t x) {
  constexpr uint64_t kLogOf2 = 45426;
  const int32_t fraction = mantissa_of(x, 16);
  const uint16_t* const point = kLog2Excess.at + (fraction >> 9);
  // Interpolating would shift by 9 bits. TFLM shifts by 16, and models were trained on that.
  const int32_t excess = point[0] + ((point[1] - point[0]) * (fraction & 511) >> 16);
  const uint32_t log2 = (floor_log2(x) << 16) + fraction + excess;
  return static_cast<uint32_t>((kLogOf2 * log2 + (1 << 15)) >> 16);
}

void run_square_root(const int32_t& count, const WholeTensors& tensors) {
  take_square_roots(tensors.input(0), count, load<int32_t>(tensors.input(1)), tensors.output());
}

void run_noise(const NoiseParams& p, const WholeTensors& tensors) {
  remove_noise(p, tensors.input(0), tensors.input(1), tensors.output(0));
  memcpy(tensors.output(1), tensors.input(1), p.count * sizeof(uint32_t));
}

void run_pcan(const PcanParams& p, const WholeTensors& tensors) {
  normalize_by_noise(p, tensors.input(0), tensors.input(1), tensors.input(2), tensors.output());
}

void run_logarithm(const LogarithmParams& p, const WholeTensors& tensors) {
  take_logarithms(p, tensors.input(0), tensors.output());
}

}  // namespace

void take_square_roots(const uint8_t* energies, int32_t count, int32_t shift, uint8_t* out) {
  for (int32_t i = 0; i < count; ++i) {
    const uint32_t root = nearest_root(load<uint64_t>(energies, i));
    store<uint32_t>(out, i, shift >= 0 && shift < 32 ? root >> shift : 0);
  }
}

void remove_noise(const NoiseParams& params, const uint8_t* signal, uint8_t* estimates,
                  uint8_t* out) {
  const NoiseParams p = params;
  const auto unweighted = [&](uint64_t sum) { return static_cast<uint32_t>(sum >> p.weight_bits); };
  for (int32_t i = 0; i < p.count; ++i) {
    const auto x = load<uint32_t>(signal, i);
    const uint32_t fine = x << p.estimate_bits;
    const uint32_t estimate =
        unweighted(uint64_t{fine} * p.signal_weights[i & 1] +
                   uint64_t{load<uint32_t>(estimates, i)} * p.estimate_weights[i & 1]);
    const uint32_t noise = min(estimate, fine);
    store(estimates, i, p.clamps ? noise : estimate);
    store(out, i, max((fine - noise) >> p.estimate_bits, unweighted(uint64_t{x} * p.least_share)));
  }
}

void normalize_by_noise(const PcanParams& params, const uint8_t* signal, const uint8_t* estimates,
                        const uint8_t* gains, uint8_t* out) {
  const PcanParams p = params;
  for (int32_t i = 0; i < p.count; ++i) {
    const auto gain = static_cast<uint32_t>(gain_at(load<uint32_t>(estimates, i), gains));
    // From a ratio with 12 fraction bits to a result with 6: x^2 / 4 below 2, and then x - 1.
    const auto x = static_cast<uint32_t>(uint64_t{load<uint32_t>(signal, i)} * gain >> p.shift);
    store(out, i, x < 2 << 12 ? x * x >> 20 : (x >> 6) - (1 << 6));
  }
}

void take_logarithms(const LogarithmParams& params, const uint8_t* signal, uint8_t* out) {
  const LogarithmParams p = params;
  for (int32_t i = 0; i < p.count; ++i) {
    const uint32_t x = max(load<uint32_t>(signal, i) << p.input_shift, uint32_t{1});
    const uint32_t scaled = (p.scale * natural_log(x) + (1 << 15)) >> 16;
    store(out, i, static_cast<int16_t>(min(scaled, uint32_t{INT16_MAX})));
  }
}

constexpr Kernel kSquareRootKernel = whole_tensor_kernel<int32_t, run_square_root>();
constexpr Kernel kNoiseKernel = whole_tensor_kernel<NoiseParams, run_noise>();
constexpr Kernel kPcanKernel = whole_tensor_kernel<PcanParams, run_pcan>();
constexpr Kernel kLogarithmKernel = whole_tensor_kernel<LogarithmParams, run_logarithm>();

}  // namespace tarn
