// Matrix products of int8, with the weights where the model has them.
#include "tarn/backends/rvv/matmul.h"

#if TARN_HAS_RVV

#include "tarn/backends/portable/loops.h"
#include "tarn/backends/rvv/rescale.h"

namespace tarn::rvv {
namespace {

// With less depth than this, a reduction for each output costs more than it saves.
constexpr int32_t kMinDotDepth = 32;

TARN_INLINE vint16m2_t load_widened(const uint8_t* in, size_t n) {
  return convert<int16_t, int8_t>(load_lanes<int8_t, 1>(in, n), n);
}

// Up to four pixels of n channels, a lane for each channel. Patches are multiplied as they are
// stored, so `start` must make up for their zero point. The first block works that out as it goes.
template <bool kFirst>
TARN_INLINE void multiply_block(const Matmul& m, int32_t pixel, int32_t channel, vint32m4_t& start,
                                size_t n) {
  // Past the last pixel, it is done again.
  const int32_t last = min(m.pixels - pixel, kPixelBlock) - 1;
  const auto* a = reinterpret_cast<const int8_t*>(m.patches + pixel * m.patch_step);
  const int8_t* b = a + min(last, int32_t{1}) * m.patch_step;
  const int8_t* c = a + min(last, int32_t{2}) * m.patch_step;
  const int8_t* d = a + last * m.patch_step;
  const auto* weights = reinterpret_cast<const int8_t*>(m.weights + channel * m.weight_step);
  const auto minus_zero_point = static_cast<int16_t>(-m.channels.input_zero_point);

  vint32m4_t sum_a = Vectors<int32_t, 1>::splat(0, n);
  vint32m4_t sum_b = sum_a;
  vint32m4_t sum_c = sum_a;
  vint32m4_t sum_d = sum_a;
  const auto take = [&](int32_t k) __attribute__((always_inline)) {
    const auto w = convert<int16_t, int8_t>(Vectors<int8_t, 1>::load(weights, m.weight_step, n), n);
    ++weights;
    if constexpr (kFirst) start = __riscv_vwmacc(start, minus_zero_point, w, n);
    sum_a = __riscv_vwmacc(sum_a, a[k], w, n);
    sum_b = __riscv_vwmacc(sum_b, b[k], w, n);
    sum_c = __riscv_vwmacc(sum_c, c[k], w, n);
    sum_d = __riscv_vwmacc(sum_d, d[k], w, n);
  };
  constexpr int32_t kUnroll = 8;
  for (const int8_t* end = a + (m.depth & -kUnroll); a != end;
       a += kUnroll, b += kUnroll, c += kUnroll, d += kUnroll) {
#pragma GCC unroll 8
    for (int32_t k = 0; k < kUnroll; ++k) take(k);
  }
#pragma GCC unroll 1
  for (int32_t k = 0; k < (m.depth & (kUnroll - 1)); ++k) take(k);

  uint8_t* out = m.out + pixel * m.out_step;
  const auto write_each = [&](auto write) __attribute__((always_inline)) {
    write(out, __riscv_vadd(sum_a, start, n));
    if (last >= 1) write(out + m.out_step, __riscv_vadd(sum_b, start, n));
    if (last >= 2) write(out + 2 * m.out_step, __riscv_vadd(sum_c, start, n));
    if (last >= 3) write(out + 3 * m.out_step, __riscv_vadd(sum_d, start, n));
  };
  if (m.raw_sums) {
    write_each([&](uint8_t* to, vint32m4_t sums) { store_words(to, channel, sums, n); });
  } else {
    out += channel;
    with_channel_scaling(m.channels, channel, n, write_each);
  }
}

TARN_NOINLINE void multiply_across_channels(const Matmul& job) {
  const Matmul m = job;  // A local copy, which stores through byte pointers can't alias.
  for (int32_t channel = 0, n = 0; channel < m.channel_count; channel += n) {
    n = next_lanes<1>(m.channel_count - channel);
    vint32m4_t start = load_biases(m.channels, channel, n);
    multiply_block<true>(m, 0, channel, start, n);
    for (int32_t pixel = kPixelBlock; pixel < m.pixels; pixel += kPixelBlock) {
      multiply_block<false>(m, pixel, channel, start, n);
    }
  }
}

// Writes the dot products of one patch with up to four rows of weights. Vectors lie along the
// depth.
TARN_INLINE void dot_products(const Matmul& m, const uint8_t* patch, const uint8_t* weights,
                              int32_t rows, int32_t* sums) {
  const int32_t second = min(rows - 1, int32_t{1}) * m.weight_step;
  const int32_t third = min(rows - 1, int32_t{2}) * m.weight_step;
  const int32_t fourth = min(rows - 1, int32_t{3}) * m.weight_step;
  const int32_t width = next_lanes<1>(m.depth);
  vint32m4_t a = Vectors<int32_t, 1>::splat(0, width);
  vint32m4_t b = a;
  vint32m4_t c = a;
  vint32m4_t d = a;
  for (size_t left = m.depth, n = 0; left != 0; left -= n, patch += n, weights += n) {
    n = __riscv_vsetvl_e16m2(left);
    const vint16m2_t x = __riscv_vsub(load_widened(patch, n), m.channels.input_zero_point, n);
    a = __riscv_vwmacc_tu(a, x, load_widened(weights, n), n);
    b = __riscv_vwmacc_tu(b, x, load_widened(weights + second, n), n);
    c = __riscv_vwmacc_tu(c, x, load_widened(weights + third, n), n);
    d = __riscv_vwmacc_tu(d, x, load_widened(weights + fourth, n), n);
  }
  const vint32m1_t zero = __riscv_vmv_s_x_i32m1(0, width);
  sums[0] = __riscv_vmv_x(__riscv_vredsum(a, zero, width));
  sums[1] = __riscv_vmv_x(__riscv_vredsum(b, zero, width));
  sums[2] = __riscv_vmv_x(__riscv_vredsum(c, zero, width));
  sums[3] = __riscv_vmv_x(__riscv_vredsum(d, zero, width));
}

TARN_NOINLINE void multiply_along_depth(const Matmul& job, int32_t pixel) {
  constexpr int32_t kMaxChannels = 16;
  const Matmul m = job;
  uint8_t* out = m.out + pixel * m.out_step;
  for (int32_t channel = 0, n = 0; channel < m.channel_count; channel += n) {
    n = next_lanes<1>(min(m.channel_count - channel, kMaxChannels));
    int32_t products[kMaxChannels];
    for (int32_t i = 0; i < n; i += 4) {
      dot_products(m, m.patches + pixel * m.patch_step, m.weights + (channel + i) * m.weight_step,
                   n - i, products + i);
    }
    const vint32m4_t sums = __riscv_vadd(Vectors<int32_t, 1>::load(products, n),
                                         load_biases(m.channels, channel, n), n);
    if (m.raw_sums) {
      store_words(out, channel, sums, n);
    } else {
      with_channel_scaling(m.channels, channel, n,
                           [&](auto finish) { finish(out + channel, sums); });
    }
  }
}

}  // namespace

void multiply(const Matmul& m) {
  // Strided loads of weights pay when several pixels share them and several channels fill them.
  if (m.depth >= kMinDotDepth && (m.pixels == 1 || m.channel_count <= 4)) {
    for (int32_t pixel = 0; pixel < m.pixels; ++pixel) multiply_along_depth(m, pixel);
  } else if (m.pixels > 0) {
    multiply_across_channels(m);
  }
}

void im2col(const Block& block, int32_t /*zero_point*/) {
  const Block b = block;
  for (int32_t lane = 0, n = 0; lane < b.lanes; lane += n) {
    n = static_cast<int32_t>(__riscv_vsetvl_e8m4(b.lanes - lane));
    portable::for_each_pixel(b, [=](const uint8_t* in, uint8_t* out) {
      __riscv_vse8(out + lane, __riscv_vle8_v_u8m4(in + lane, n), n);
    });
  }
}

}  // namespace tarn::rvv

#endif
