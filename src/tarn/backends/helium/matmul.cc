#include "tarn/backends/devices.h"

#if TARN_HAS_HELIUM
#include "tarn/backends/helium/vectors.h"
#include "tarn/backends/helium/weighted.h"
#include "tarn/backends/portable/weighted.h"

namespace tarn::helium {
namespace {

// The rows of weights for four channels. Past the last channel they repeat it.
struct FourRows {
  const uint8_t* rows[4];

  TARN_INLINE FourRows(const uint8_t* first, int32_t step)
      : rows{first, first + step, first + 2 * step, first + 3 * step} {}
  TARN_INLINE FourRows(const Matmul& m, int32_t channel) {
    rows[0] = m.weights + channel * m.weight_step;
    for (int32_t i = 1; i < 4; ++i)
      rows[i] = rows[i - 1] + (channel + i < m.channel_count ? m.weight_step : 0);
  }
};

// The dot products of one patch with four rows. The loop predicates its own tail, which GCC can't
// be brought to do.
TARN_INLINE int32x4_t dots(const uint8_t* patch, const FourRows& weights, int32_t depth) {
  const uint8_t* w0 = weights.rows[0];
  const uint8_t* w1 = weights.rows[1];
  const uint8_t* w2 = weights.rows[2];
  const uint8_t* w3 = weights.rows[3];
  int32x4_t sums;
  int32x4_t x;
  __asm__(
      "movs r0, #0\n movs r2, #0\n movs r4, #0\n movs r6, #0\n"
      "dlstp.8 lr, %[depth]\n"
      "1: vldrb.u8 %q[x], [%[patch]], #16\n"
      "vldrb.u8 %q[w], [%[w0]], #16\n vmlava.s8 r0, %q[x], %q[w]\n"
      "vldrb.u8 %q[w], [%[w1]], #16\n vmlava.s8 r2, %q[x], %q[w]\n"
      "vldrb.u8 %q[w], [%[w2]], #16\n vmlava.s8 r4, %q[x], %q[w]\n"
      "vldrb.u8 %q[w], [%[w3]], #16\n vmlava.s8 r6, %q[x], %q[w]\n"
      "letp lr, 1b\n"
      "vmov %q[w][2], %q[w][0], r0, r4\n"
      "vmov %q[w][3], %q[w][1], r2, r6\n"
      : [w] "=&w"(sums), [x] "=&w"(x), [patch] "+r"(patch), [w0] "+r"(w0), [w1] "+r"(w1),
        [w2] "+r"(w2), [w3] "+r"(w3)
      : [depth] "r"(depth)
      : "r0", "r2", "r4", "r6", "lr", "cc", "memory");
  return sums;
}

// Four channels of every pixel. `finish` writes them, given their sums.
template <class Finish>
TARN_INLINE void for_each_patch(const Matmul& m, const FourRows& weights, uint8_t* out,
                                Finish finish) {
  const int32_t depth = m.depth;
  const uint8_t* patch = m.patches;
  _Pragma("GCC unroll 1") for (int32_t left = m.pixels; left != 0;
                               --left, patch += m.patch_step, out += m.out_step) {
    finish(dots(patch, weights, depth), out);
  }
}

TARN_NOINLINE void multiply_carefully(const Matmul& m, int32_t channel) {
  const Some lanes = Vector<int32_t>::first(m.channel_count - channel);
  const int32x4_t bias = Vector<int32_t>::load(m.channels.bias + 4 * channel, lanes);
  const auto rescale = Rescale::of(m.channels, channel, lanes);
  const ToQuantized quantize(m.channels.zero_point, m.channels.limits);
  for_each_patch(m, FourRows(m, channel), m.out + channel * (m.raw_sums ? 4 : 1),
                 [&](int32x4_t sums, uint8_t* out) {
                   sums = vaddq_s32(sums, bias);
                   if (m.raw_sums) return Vector<int32_t>::store(out, sums, lanes);
                   store_as<int8_t>(out, quantize(rescale.apply(sums)), lanes);
                 });
}

// A fully connected layer with one scale has nothing to set up for each channel. Gives those done.
TARN_NOINLINE int32_t multiply_one_pixel(const Matmul& m) {
  const auto rescale = Rescale::of(m.channels.multiplier(0));
  const ToQuantized quantize(m.channels.zero_point, m.channels.limits);
  const uint8_t* weights = m.weights;
  const uint8_t* bias = m.channels.bias;
  uint8_t* out = m.out;
  _Pragma("GCC unroll 1") for (int32_t left = m.channel_count / 4; left != 0;
                               --left, bias += 16, out += 4) {
    const int32x4_t sums = dots(m.patches, FourRows(weights, m.weight_step), m.depth);
    weights += 4 * m.weight_step;
    store_as<int8_t>(out, quantize(rescale.shrink(vaddq_s32(sums, Vector<int32_t>::load(bias)))));
  }
  return m.channel_count / 4 * 4;
}

}  // namespace

template <class T>
void gather(const Block& block, int32_t /*zero_point*/) {
  const int32_t bytes = block.lanes * kBytes<T>;
  if (bytes <= 16) {
    const Some lanes = Vector<uint8_t>::first(bytes);
    return portable::for_each_pixel(block, [lanes](const uint8_t* in, uint8_t* out) {
      vstrbq_p_u8(out, vldrbq_z_u8(in, lanes), lanes);
    });
  }
  portable::for_each_pixel(block, [bytes](const uint8_t* in, uint8_t* out) {
    uint8x16_t x;
    __asm__ volatile(
        "dlstp.8 lr, %[bytes]\n"
        "1: vldrb.u8 %q[x], [%[in]], #16\n vstrb.8 %q[x], [%[out]], #16\n"
        "letp lr, 1b\n"
        : [x] "=&w"(x), [in] "+r"(in), [out] "+r"(out)
        : [bytes] "r"(bytes)
        : "lr", "memory");
  });
}

template void gather<int8_t>(const Block&, int32_t);
template void gather<float>(const Block&, int32_t);

void multiply_int8(const Matmul& job) {
  const Matmul m = job;
  const ToQuantized quantize(m.channels.zero_point, m.channels.limits);
  const bool plain =
      m.pixels == 1 && !m.raw_sums && !m.channels.per_channel && m.channels.shifts[0] < 0;
  int32_t channel = plain ? multiply_one_pixel(job) : 0;
  for (; channel + 4 <= m.channel_count && !m.raw_sums; channel += 4) {
    const auto rescale = Rescale::of(m.channels, channel);
    if (__builtin_expect(!rescale.shifts_right_only(), 0)) {
      multiply_carefully(job, channel);
      continue;
    }
    const int32x4_t bias = Vector<int32_t>::load(m.channels.bias + 4 * channel);
    const uint8_t* first = m.weights + channel * m.weight_step;
    const FourRows weights(first, m.weight_step);
    for_each_patch(m, weights, m.out + channel, [&](int32x4_t sums, uint8_t* out) {
      store_as<int8_t>(out, quantize(rescale.shrink(vaddq_s32(sums, bias))));
    });
  }
  for (; channel < m.channel_count; channel += 4) multiply_carefully(job, channel);
}

void fold_bias(const Matmul& m, uint8_t* biases) {
  for (int32_t channel = 0; channel < m.channel_count; ++channel) {
    const uint8_t* row = m.weights + channel * m.weight_step;
    int32_t sum = 0;
    for_each_vector<int8_t>(m.depth, [&](int32_t k, auto lanes) {
      sum = vaddvaq_s8(sum, Vector<int8_t>::load(row + k, lanes));
    });
    const auto excess =
        static_cast<uint32_t>(sum) * static_cast<uint32_t>(m.channels.input_zero_point);
    store(biases, channel, portable::bias_of<int32_t>(m.channels, channel) - excess);
  }
}

void multiply_floats(const Matmul& m) {
  for (int32_t channel = 0; channel < m.channel_count; channel += 4) {
    const FourRows weights(m, channel);
    for (int32_t pixel = 0; pixel < m.pixels; ++pixel) {
      const uint8_t* patch = m.patches + pixel * m.patch_step;
      float32x4_t sums[4] = {};
      for_each_vector<float>(m.depth, [&](int32_t k, auto lanes) {
        const float32x4_t x = Vector<float>::load(patch + 4 * k, lanes);
        _Pragma("GCC unroll 4") for (int32_t i = 0; i < 4; ++i) {
          sums[i] = vfmaq_f32(sums[i], x, Vector<float>::load(weights.rows[i] + 4 * k, lanes));
        }
      });
      _Pragma("GCC unroll 4") for (int32_t i = 0; i < 4; ++i) {
        if (channel + i >= m.channel_count) break;
        const float sum = (sums[i][0] + sums[i][1]) + (sums[i][2] + sums[i][3]);
        portable::store_sum<float>(m, pixel, channel + i,
                                   sum + portable::bias_of<float>(m.channels, channel + i));
      }
    }
  }
}

}  // namespace tarn::helium
#endif  // TARN_HAS_HELIUM
