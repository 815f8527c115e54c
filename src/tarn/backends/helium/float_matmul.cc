#include "tarn/backends/helium/float_matmul.h"

#include "tarn/backends/helium/detect.h"

#if TARN_HAS_HELIUM
#include "tarn/backends/helium/four_rows.h"
#include "tarn/backends/helium/vectors.h"

namespace tarn::helium {
namespace {

// The dot products of one patch of floats with four rows. Loading bytes allows any alignment, and
// VLD4 turns the four vectors of partial sums so that adding them finishes all four.
TARN_INLINE float32x4_t float_dots(const uint8_t* patch, FourRows weights, int32_t depth) {
  float32x4_t sums[4] = {};
  float32x4_t x;
  float32x4_t w;
  // clang-format off
#define TARN_FLOAT_ROW(i) "vldrb.u8 %q[w], [%[w" #i "]], #16\n vfma.f32 %q[s" #i "], %q[x], %q[w]\n"
  __asm__(
      "dlstp.32 lr, %[depth]\n"
      "1: vldrb.u8 %q[x], [%[patch]], #16\n"
      TARN_FLOAT_ROW(0) TARN_FLOAT_ROW(1) TARN_FLOAT_ROW(2) TARN_FLOAT_ROW(3)
      "letp lr, 1b\n"
      : [s0] "+&w"(sums[0]), [s1] "+&w"(sums[1]), [s2] "+&w"(sums[2]), [s3] "+&w"(sums[3]), [x] "=&w"(x),
        [w] "=&w"(w), [patch] "+&r"(patch), [w0] "+&r"(weights.rows[0]), [w1] "+&r"(weights.rows[1]),
        [w2] "+&r"(weights.rows[2]), [w3] "+&r"(weights.rows[3])
      : [depth] "r"(depth)
      : "lr", "cc", "memory");
  // clang-format on
  float partial[16];
  TARN_UNROLL for (int32_t i = 0; i < 4; ++i) vstrwq_f32(partial + 4 * i, sums[i]);
  const float32x4x4_t turned = vld4q_f32(partial);
  return vaddq_f32(vaddq_f32(turned.val[0], turned.val[1]),
                   vaddq_f32(turned.val[2], turned.val[3]));
}

}  // namespace

void multiply_floats(const Matmul& job) {
  using V = Vector<float>;
  const Matmul m = job;
  const bool clamps = !m.raw_sums && portable::clamps_floats(m.channels.limits);
  for (int32_t channel = 0; channel < m.channel_count; channel += 4) {
    const FourRows weights(m, channel);
    const Some lanes = V::first(m.channel_count - channel);
    const float32x4_t bias =
        m.channels.bias == nullptr ? V::all(0) : V::load(m.channels.bias + 4 * channel, lanes);
    const uint8_t* patch = m.patches;
    uint8_t* out = m.out + 4 * channel;
    TARN_ROLLED for (int32_t left = m.pixels; left != 0;
                     --left, patch += m.patch_step, out += m.out_step) {
      const float32x4_t sums = vaddq_f32(float_dots(patch, weights, m.depth), bias);
      V::store(out, clamps ? clamp_floats(sums, m.channels.limits) : sums, lanes);
    }
  }
}

}  // namespace tarn::helium
#endif  // TARN_HAS_HELIUM
