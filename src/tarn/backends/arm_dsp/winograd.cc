#include "tarn/backends/arm_dsp/winograd.h"

#if TARN_HAS_ARM_DSP
#include "tarn/backends/arm_dsp/instructions.h"
#include "tarn/backends/portable/winograd.h"

namespace tarn::arm_dsp {
namespace {

// The loop uses every register, so it keeps the last three on the stack. After them it has
// the next position's inputs (12), and where to go on after a position's first eight channels (16).
struct Frame {
  const uint8_t* inputs;
  const uint8_t* panel;
  int32_t* sums;           // 0
  int32_t position_bytes;  // 4: of the inputs
  const uint8_t* end;      // 8: of the inputs
};

// r0 is the inputs and r1 the panel. Two channels of the two tiles are in r2 and r3, and weights in
// r4 and r5. The sums are r6 to r12 and lr, in the order in which they are stored.
// clang-format off
#define TARN_START(sum, inputs, weights) "smuad " sum ", " inputs ", " weights "\n"
#define TARN_ADD(sum, inputs, weights) "smlad " sum ", " inputs ", " weights ", " sum "\n"
#define TARN_TWO_CHANNELS(i, multiply)                                     \
  "ldr r2, [r0, #8 * " #i "]\n ldr r3, [r0, #8 * " #i " + 4]\n"            \
  "ldr r4, [r1, #16 * " #i "]\n ldr r5, [r1, #16 * " #i " + 4]\n"          \
  multiply("r6", "r2", "r4") multiply("r7", "r3", "r4")                    \
  multiply("r8", "r2", "r5") multiply("r9", "r3", "r5")                    \
  "ldr r4, [r1, #16 * " #i " + 8]\n ldr r5, [r1, #16 * " #i " + 12]\n"     \
  multiply("r10", "r2", "r4") multiply("r11", "r3", "r4")                  \
  multiply("r12", "r2", "r5") multiply("lr", "r3", "r5")
#define TARN_EIGHT_CHANNELS(first)                                         \
  TARN_TWO_CHANNELS(0, first) TARN_TWO_CHANNELS(1, TARN_ADD)               \
  TARN_TWO_CHANNELS(2, TARN_ADD) TARN_TWO_CHANNELS(3, TARN_ADD)            \
  "adds r0, #32\n adds r1, #64\n"

__attribute__((naked, noinline, aligned(4))) void multiply_positions(const Frame& /*frame*/) {
  __asm__ volatile(
      "push {r4-r11, lr}\n"
      "ldm r0, {r0-r4}\n"
      "add r5, r0, r3\n"
      // The loop takes sixteen channels, so an odd eight enter it halfway.
      "adr.w r6, 2f\n tst r3, #32\n it eq\n adreq.w r6, 3f\n"
      "cmp r3, #32\n it eq\n adreq.w r6, 4f\n"
      "adds r6, #1\n"
      "push {r2-r6}\n"
      "1:" TARN_EIGHT_CHANNELS(TARN_START)
      "ldr r2, [sp, #16]\n bx r2\n"
      ".balign 4\n"
      "2:" TARN_EIGHT_CHANNELS(TARN_ADD)
      "3:" TARN_EIGHT_CHANNELS(TARN_ADD)
      "ldr r5, [sp, #12]\n cmp r0, r5\n bne 2b\n"
      "4: ldr r2, [sp]\n ldr r3, [sp, #4]\n ldr r4, [sp, #8]\n"
      "add r3, r0\n stm r2!, {r6-r12, lr}\n"
      "str r2, [sp]\n str r3, [sp, #12]\n"
      "cmp r0, r4\n bne 1b\n"
      "add sp, #20\n"
      "pop {r4-r11, pc}\n");
}
// clang-format on

template <bool kNarrow>
TARN_INLINE void finish_clamped(const Winograd& job, const Winograd::Sums& sums, int32_t first,
                                int32_t end) {
  const ToElement<int8_t, kNarrow> to_element(job.channels.zero_point, job.channels.limits);
  portable::finish_tiles_with(job, sums, first, end, [&](int32_t channel) {
    return [shrink = Shrink(job.channels.multiplier(channel)), to_element](int32_t sum) {
      return static_cast<int8_t>(to_element(shrink.twice(sum)));
    };
  });
}

}  // namespace

void multiply_tiles(const Winograd& job, Winograd::Sums& sums) {
  const int32_t position_bytes = job.depth * Winograd::kTiles * kBytes<int16_t>;
  Frame frame;
  frame.inputs = job.inputs;
  frame.panel = job.panel;
  frame.sums = sums[0][0];
  frame.position_bytes = position_bytes;
  frame.end = job.inputs + Winograd::kPositions * position_bytes;
  multiply_positions(frame);
}

void finish_tiles(const Winograd& job, const Winograd::Sums& sums, int32_t first, int32_t end) {
  is_whole_range<int8_t>(job.channels.limits) ? finish_clamped<false>(job, sums, first, end)
                                              : finish_clamped<true>(job, sums, first, end);
}

}  // namespace tarn::arm_dsp
#endif  // TARN_HAS_ARM_DSP
