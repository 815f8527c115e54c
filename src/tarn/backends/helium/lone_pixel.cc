// With one pixel, nothing shares the set-up for each four channels, so this loop has next to none.
#include "tarn/backends/helium/lone_pixel.h"

#include "tarn/backends/helium/detect.h"

#if TARN_HAS_HELIUM
#include "tarn/backends/helium/vectors.h"

namespace tarn::helium {

void multiply_lone_pixel(const Matmul& m) {
  const Channels& c = m.channels;
  // In the order of the assembly's registers.
  struct {
    const uint8_t* rows[4];  // r0 to r3
    const uint8_t* patch;    // r4
    const uint8_t* biases;   // r5
    uint8_t* out;            // r7
    int32_t depth;           // r9
    int32_t to_next_rows;    // r11: from where a product leaves them.
    uint8_t* end_of_out;     // lr
  } frame;
  TARN_UNROLL for (int32_t i = 0; i < 4; ++i) frame.rows[i] = m.weights + i * m.weight_step;
  frame.patch = m.patches;
  frame.biases = c.bias;
  frame.out = m.out;
  frame.depth = m.depth;
  frame.to_next_rows = 4 * m.weight_step - ((m.depth + 15) & -16);
  frame.end_of_out = m.out + (m.channel_count & -4);
  const Rescale rescale = Rescale::of(c.multiplier(0));
  const int32x4_t zero = vdupq_n_s32(c.zero_point);
  const ToQuantized quantize(c.zero_point, c.limits);
  int32x4_t x;
  int32x4_t w;
  register const void* base __asm__("r0") = &frame;
  // clang-format off
#define TARN_ROW(row, sum) "vldrb.u8 %q[w], [" row "], #16\n vmlava.s8 " sum ", %q[x], %q[w]\n"
  __asm__ volatile(
      "push {r7, r9, r11}\n"
      "ldm r0, {r0-r5, r7, r9, r11, lr}\n"
      "movs r6, #0\n mov r8, r6\n mov r10, r6\n mov r12, r6\n"
      "push {r4, r6, r8, r10, r12, lr}\n"  // What each four starts from.
      "1: dlstp.8 lr, r9\n"
      "2: vldrb.u8 %q[x], [r4], #16\n"
      TARN_ROW("r0", "r6") TARN_ROW("r1", "r8") TARN_ROW("r2", "r10") TARN_ROW("r3", "r12")
      "letp lr, 2b\n"
      "vldrb.u8 %q[x], [r5], #16\n"
      "vmov %q[w][2], %q[w][0], r6, r10\n vmov %q[w][3], %q[w][1], r8, r12\n"
      "vadd.i32 %q[w], %q[w], %q[x]\n"
      "ldm sp, {r4, r6, r8, r10, r12, lr}\n"
      // Rescale::shrink, then ToQuantized.
      "vqrdmulh.s32 %q[w], %q[w], %q[value]\n add r0, r11\n"
      "vshr.s32 %q[x], %q[w], #31\n add r1, r11\n vadd.i32 %q[w], %q[w], %q[x]\n add r2, r11\n"
      "vrshl.s32 %q[w], %q[w], %q[shift]\n add r3, r11\n"
      "vqadd.s32 %q[w], %q[w], %q[zero]\n"
      "vmax.s32 %q[w], %q[w], %q[low]\n vmin.s32 %q[w], %q[w], %q[high]\n"
      "vstrb.32 %q[w], [r7], #4\n"
      "cmp r7, lr\n bne 1b\n"
      "add sp, #24\n"
      "pop {r7, r9, r11}\n"
      : [x] "=&w"(x), [w] "=&w"(w), "+r"(base)
      : [value] "w"(rescale.value), [shift] "w"(rescale.shift), [zero] "w"(zero),
        [low] "w"(quantize.low), [high] "w"(quantize.high)
      : "r1", "r2", "r3", "r4", "r5", "r6", "r8", "r10", "r12", "lr", "cc", "memory");
  // clang-format on
}

}  // namespace tarn::helium
#endif  // TARN_HAS_HELIUM
