// The FPU's fused multiply-add takes three cycles, so a multiplication and an addition are faster.
#include "tarn/backends/arm_dsp/float_matmul.h"

#include "tarn/backends/arm_dsp/detect.h"
#include "tarn/backends/portable/matmul.h"

#if TARN_HAS_ARM_DSP
namespace tarn::arm_dsp {

#ifdef __ARM_FP
namespace {

constexpr int32_t kRows = 4;

// Adds s8-s11 times s0-s3 to one sum, and times s4-s7 to another. The two take turns, because an
// instruction that needs the result of the one before it waits.
// clang-format off
#define TARN_TWO_PRODUCTS(a, b, first, second, shared)                            \
  "vmul.f32 s12, " first ", " shared "\n vmul.f32 s13, " second ", " shared "\n"  \
  "vadd.f32 %[" a "], %[" a "], s12\n vadd.f32 %[" b "], %[" b "], s13\n"
#define TARN_TWO_DOTS(a, b)                                                            \
  TARN_TWO_PRODUCTS(a, b, "s0", "s4", "s8") TARN_TWO_PRODUCTS(a, b, "s1", "s5", "s9")  \
  TARN_TWO_PRODUCTS(a, b, "s2", "s6", "s10") TARN_TWO_PRODUCTS(a, b, "s3", "s7", "s11")
#define TARN_PAIR(first, second) "vldmia %[" first "]!, {s0-s3}\n vldmia %[" second "]!, {s4-s7}\n"
#define TARN_SHARED(from) "vldmia %[" from "]!, {s8-s11}\n"
#define TARN_OPERANDS                                                                              \
  [a0] "+t"(sums[0][0]), [a1] "+t"(sums[0][1]), [a2] "+t"(sums[0][2]), [a3] "+t"(sums[0][3]),     \
  [x] "+r"(patches[0]), [w0] "+r"(rows[0]), [w1] "+r"(rows[1]), [w2] "+r"(rows[2]), [w3] "+r"(rows[3])
#define TARN_CLOBBERS \
  "s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "s12", "s13", "memory"

// Each of these takes the next four of the depth.
TARN_INLINE void add_four(const float* (&patches)[1], const float* (&rows)[kRows], float (&sums)[1][kRows]) {
  __asm__(TARN_SHARED("x")
          TARN_PAIR("w0", "w1") TARN_TWO_DOTS("a0", "a1")
          TARN_PAIR("w2", "w3") TARN_TWO_DOTS("a2", "a3")
          : TARN_OPERANDS : : TARN_CLOBBERS);
}

TARN_INLINE void add_four(const float* (&patches)[2], const float* (&rows)[kRows], float (&sums)[2][kRows]) {
  __asm__(TARN_PAIR("x", "y")
          TARN_SHARED("w0") TARN_TWO_DOTS("a0", "b0") TARN_SHARED("w1") TARN_TWO_DOTS("a1", "b1")
          TARN_SHARED("w2") TARN_TWO_DOTS("a2", "b2") TARN_SHARED("w3") TARN_TWO_DOTS("a3", "b3")
          : TARN_OPERANDS, [y] "+r"(patches[1]),
            [b0] "+t"(sums[1][0]), [b1] "+t"(sums[1][1]), [b2] "+t"(sums[1][2]), [b3] "+t"(sums[1][3])
          : : TARN_CLOBBERS);
}
// clang-format on

// The first `channel_count` channels, a multiple of four.
template <int32_t kPixels>
TARN_NOINLINE void multiply_pixels(const Matmul& m, int32_t pixel, int32_t channel_count) {
  const auto floats = [](const uint8_t* bytes) { return reinterpret_cast<const float*>(bytes); };
  for (int32_t channel = 0; channel < channel_count; channel += kRows) {
    const float* patches[kPixels];
    const float* rows[kRows];
    float sums[kPixels][kRows];
    TARN_UNROLL for (int32_t c = 0; c < kRows; ++c) {
      rows[c] = floats(m.weights + (channel + c) * m.weight_step);
      TARN_UNROLL for (auto& row : sums) row[c] = portable::bias_of<float>(m.channels, channel + c);
    }
    TARN_UNROLL for (int32_t p = 0; p < kPixels; ++p) {
      patches[p] = floats(m.patches + (pixel + p) * m.patch_step);
    }
    TARN_ROLLED for (int32_t left = m.depth >> 2; left != 0; --left) add_four(patches, rows, sums);
    TARN_ROLLED for (int32_t k = 0; k < (m.depth & 3); ++k) {
      TARN_UNROLL for (int32_t i = 0; i < kPixels * kRows; ++i) {
        sums[i / kRows][i % kRows] += patches[i / kRows][k] * rows[i % kRows][k];
      }
    }
    const ClampRange limits = m.channels.limits;
    const bool clamps = !m.raw_sums && portable::clamps_floats(limits);
    TARN_UNROLL for (int32_t p = 0; p < kPixels; ++p) {
      uint8_t* const out = m.out + (pixel + p) * m.out_step;
      TARN_UNROLL for (int32_t c = 0; c < kRows; ++c) {
        store(out, channel + c, clamps ? portable::clamp_float(sums[p][c], limits) : sums[p][c]);
      }
    }
  }
}

}  // namespace

void multiply_floats(const Matmul& m) {
  // The FPU loads only aligned floats.
  const uintptr_t addresses = reinterpret_cast<uintptr_t>(m.patches) | m.patch_step |
                              reinterpret_cast<uintptr_t>(m.weights) | m.weight_step;
  const int32_t done = addresses % sizeof(float) == 0 ? m.channel_count & -kRows : 0;
  int32_t pixel = 0;
  for (; !kSmallCode && pixel + 2 <= m.pixels; pixel += 2) multiply_pixels<2>(m, pixel, done);
  for (; pixel < m.pixels; ++pixel) multiply_pixels<1>(m, pixel, done);
  if (done == m.channel_count) return;
  Matmul rest = m;
  rest.weights += done * m.weight_step;
  rest.out += done * kBytes<float>;
  rest.channel_count -= done;
  rest.channels = m.channels.from(done);
  portable::multiply<float, float>(rest);
}

#else

void multiply_floats(const Matmul& m) { portable::multiply<float, float>(m); }

#endif  // __ARM_FP

}  // namespace tarn::arm_dsp
#endif  // TARN_HAS_ARM_DSP
