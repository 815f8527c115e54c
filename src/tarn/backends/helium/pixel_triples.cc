// Sums live in even registers, of which six can be spared. Three pixels by two channels make the
// most of those: five loads for six products, and each weight is fetched once for three pixels.
// Channels 0 and 2 of a four go first and then 1 and 3, since VMOV sets those pairs of lanes.
#include "tarn/backends/helium/pixel_triples.h"

#include "tarn/backends/helium/detect.h"

#if TARN_HAS_HELIUM
#include "tarn/backends/helium/vectors.h"

namespace tarn::helium {
namespace {

// What the assembly loads, in the order of its registers.
struct Frame {
  const uint8_t* patches[3];
  int32_t depth;
  struct Pass {
    int32_t biases[3][2];
    const uint8_t* rows[2];
    int32_t rounded_depth;  // A pass moves the patches this far.
  } passes[2];
  uint8_t* out;
  int32_t out_step;
  int32_t to_next_patches;
  int32_t keeps_negatives;  // If they are clamped away, it doesn't matter how they round.
  const uint8_t* end_of_patches;
  int32_t zero_point;
  int32x4_t low __attribute__((packed, aligned(4)));  // 24 bytes after `out`.
  int32x4_t high __attribute__((packed, aligned(4)));
};

TARN_INLINE void multiply_four(Frame& frame, Rescale rescale) {
  register Frame::Pass* base __asm__("r5") = frame.passes;
  // clang-format off
#define TARN_PASS(high_lane, low_lane)                                                       \
  "ldm r5!, {r0, r2, r4, r6, r8, r10, r11, r12, lr}\n"                                       \
  ".if " #low_lane "\n sub r1, lr\n sub r3, lr\n sub r7, lr\n .endif\n"                      \
  "dlstp.8 lr, r9\n"                                                                         \
  "2: vldrb.u8 q3, [r11], #16\n vldrb.u8 q5, [r1], #16\n vmlava.s8 r0, q5, q3\n"             \
  "vldrb.u8 q4, [r12], #16\n vmlava.s8 r2, q5, q4\n"                                         \
  "vldrb.u8 q5, [r3], #16\n vmlava.s8 r4, q5, q3\n vmlava.s8 r6, q5, q4\n"                   \
  "vldrb.u8 q5, [r7], #16\n vmlava.s8 r8, q5, q3\n vmlava.s8 r10, q5, q4\n"                  \
  "letp lr, 2b\n"                                                                            \
  "vmov q0[" #high_lane "], q0[" #low_lane "], r0, r2\n"                                     \
  "vmov q1[" #high_lane "], q1[" #low_lane "], r4, r6\n"                                     \
  "vmov q2[" #high_lane "], q2[" #low_lane "], r8, r10\n"
#define TARN_EACH_PIXEL(code) ".irp q, q0, q1, q2\n" code ".endr\n"
  __asm__ volatile(
      "push {r7, r9, r11}\n"
      "ldmdb r5, {r1, r3, r7, r9}\n"
      "1:" TARN_PASS(2, 0) TARN_PASS(3, 1)
      "ldm r5, {r0, r2, r4, r6, r8, r10}\n"
      // Rescale::shrink, then ToQuantized.
      "vqrdmulh.s32 q0, q0, %q[value]\n vldrw.32 q3, [r5, #24]\n"
      "vqrdmulh.s32 q1, q1, %q[value]\n vldrw.32 q4, [r5, #40]\n"
      "vqrdmulh.s32 q2, q2, %q[value]\n"
      "cbz r6, 3f\n"
      TARN_EACH_PIXEL("vshr.s32 q5, \\q, #31\n vadd.i32 \\q, \\q, q5\n")
      "3:\n" TARN_EACH_PIXEL(
          "vrshl.s32 \\q, \\q, %q[shift]\n vqadd.s32 \\q, \\q, r10\n"
          "vmax.s32 \\q, \\q, q3\n vmin.s32 \\q, \\q, q4\n vstrb.32 \\q, [r0]\n add r0, r2\n")
      "str r0, [r5], #-72\n"
      "add r1, r4\n add r3, r4\n add r7, r4\n"
      "cmp r1, r8\n bne 1b\n"
      "pop {r7, r9, r11}\n"
      :
      : [value] "w"(rescale.value), [shift] "w"(rescale.shift), "r"(base)
      : "r0", "r1", "r2", "r3", "r4", "r6", "r8", "r10", "r12", "lr", "q0", "q1", "q2", "q3", "q4",
        "q5", "cc", "memory");
  // clang-format on
}

}  // namespace

void multiply_pixel_triples(const Matmul& m, int32_t triples) {
  static_assert(sizeof(Frame::passes) == 72);
  const Channels& c = m.channels;
  const int32_t rounded_depth = (m.depth + 15) & -16;
  Frame frame;
  TARN_UNROLL for (int32_t i = 0; i < 3; ++i) frame.patches[i] = m.patches + i * m.patch_step;
  frame.depth = m.depth;
  frame.passes[0].rounded_depth = frame.passes[1].rounded_depth = rounded_depth;
  frame.out_step = m.out_step;
  frame.to_next_patches = 3 * m.patch_step - rounded_depth;
  frame.keeps_negatives = c.limits.low < c.zero_point ? 1 : 0;
  frame.end_of_patches = m.patches + 3 * triples * m.patch_step;
  frame.zero_point = c.zero_point;
  frame.low = vdupq_n_s32(c.limits.low);
  frame.high = vdupq_n_s32(c.limits.high);

  const uint8_t* row = m.weights;
  TARN_ROLLED for (int32_t channel = 0; channel + 4 <= m.channel_count; channel += 4) {
    TARN_UNROLL for (int32_t i = 0; i < 4; ++i, row += m.weight_step) {
      Frame::Pass& pass = frame.passes[i % 2];
      const auto bias = load<int32_t>(c.bias, channel + i);
      TARN_UNROLL for (auto& pair : pass.biases) pair[i / 2] = bias;
      pass.rows[i / 2] = row;
    }
    frame.out = m.out + channel;
    multiply_four(frame, Rescale::of(c, channel));
  }
}

}  // namespace tarn::helium
#endif  // TARN_HAS_HELIUM
