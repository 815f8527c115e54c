#include "tarn/backends/arm_dsp/depthwise.h"

#if TARN_HAS_ARM_DSP
#include "tarn/backends/arm_dsp/assembly.h"
#include "tarn/backends/arm_dsp/sums.h"
#include "tarn/backends/portable/depthwise.h"

namespace tarn::arm_dsp {
namespace {

// The assembly below reads this struct by offset.
struct Taps {
  const Tap* first;
  const uint8_t* weights;
  uint32_t minus_zero;  // In both halves.
  int32_t count;        // At least 1.
};

// Writes one pixel's sums up to `end`, four lanes at a time.
using TapLoop = void(const Taps& taps, const uint8_t* in, int32_t* sums, const int32_t* end);

// r0-r3 are the sums, r4 the tap, r5 the weights, r6 the input, r7 minus_zero, r12 the end of the
// taps and lr where the sums go. The stack holds four zeros, the first tap, the loop's entry and
// the end of the sums. `inputs` gets the tap's input offset in r8, and `products` its weights in
// r11 and r9. All the loads come together, so that each but the first takes one cycle.
// clang-format off
#define TARN_TAP_LOOP(unroll, instructions, set_up, inputs, products, next_inputs) \
  __asm__ volatile(                                                \
      "push {r4-r11, lr}\n"                                        \
      "ldm r0, {r4, r5, r7, r9}\n"                                 \
      "mov r6, r1\n mov lr, r2\n mov r10, r3\n"                    \
      "add r12, r4, r9, lsl #3\n"                                  \
      TARN_FIND_ENTRY(unroll, instructions)                        \
      "movs r0, #0\n movs r1, #0\n movs r2, #0\n movs r3, #0\n"    \
      "push {r0-r4, r9, r10}\n"                                    \
      set_up                                                       \
      "bx r9\n"                                                    \
      "1: .rept " unroll "\n"                                     \
      "ldr r9, [r4, #4]\n ldr r8, [r4], #8\n"                      \
      "ldr r9, [r5, r9]\n" inputs                                  \
      "sxtb16 r11, r9\n sxtb16 r9, r9, ror #8\n"                   \
      products                                                     \
      ".endr\n"                                                    \
      "cmp r4, r12\n"                                              \
      "bne 1b\n"                                                   \
      "stm lr!, {r0-r3}\n"                                         \
      "adds r5, #4\n"                                              \
      next_inputs                                                  \
      "ldr r8, [sp, #24]\n"                                        \
      "cmp lr, r8\n"                                               \
      "it ne\n"                                                    \
      "ldmne sp, {r0-r4, pc}\n"                                    \
      "add sp, #28\n"                                              \
      "pop {r4-r11, pc}\n")

#define TARN_TAP_FUNCTION(name)                                                              \
  TARN_NAKED void name(const Taps& /*taps*/, const uint8_t* /*in*/,    \
                                             int32_t* /*sums*/, const int32_t* /*end*/)

TARN_TAP_FUNCTION(own_int8) {
  TARN_TAP_LOOP("4", "12", "", "ldr r8, [r6, r8]\n",
      "sxtab16 r10, r7, r8\n sxtab16 r8, r7, r8, ror #8\n"
      "smlabb r0, r11, r10, r0\n smlabb r1, r9, r8, r1\n smlatt r2, r11, r10, r2\n smlatt r3, r9, r8, r3\n",
      "adds r6, #4\n");
}

// There is no zero point, so r7 is free to point at the third lane.
TARN_TAP_FUNCTION(own_int16) {
  TARN_TAP_LOOP("4", "11", "adds r7, r6, #4\n", "ldr r10, [r6, r8]\n ldr r8, [r7, r8]\n",
      "smlabb r0, r11, r10, r0\n smlabt r1, r9, r10, r1\n smlatb r2, r11, r8, r2\n smlatt r3, r9, r8, r3\n",
      "adds r6, #8\n adds r7, #8\n");
}

// All the lanes read one input channel.
#define TARN_BY_ONE_INPUT \
  "smlabb r0, r11, r8, r0\n smlabb r1, r9, r8, r1\n smlatb r2, r11, r8, r2\n smlatb r3, r9, r8, r3\n"

TARN_TAP_FUNCTION(shared_int8) {
  TARN_TAP_LOOP(TARN_GROUPS, "11", "", "ldrsb r8, [r6, r8]\n", "add.w r8, r8, r7\n" TARN_BY_ONE_INPUT, "");
}

TARN_TAP_FUNCTION(shared_int16) {
  TARN_TAP_LOOP(TARN_GROUPS, "10", "", "ldrsh r8, [r6, r8]\n", TARN_BY_ONE_INPUT, "");
}
// clang-format on

// For a window that lies wholly in the padding.
void no_taps(const Taps& /*taps*/, const uint8_t* /*in*/, int32_t* sums, const int32_t* end) {
  while (sums != end) *sums++ = 0;
}

// Finishes the pixels in pairs, which share each channel's bias and multiplier.
template <class T>
TARN_INLINE void convolve_lanes(const Depthwise& d, TapLoop loop, const Taps& taps,
                                const uint8_t* inputs, int32_t count, Sums<T>& sums) {
  uint8_t* waiting = nullptr;
  for (int32_t row = 0; row < d.rows; ++row) {
    const uint8_t* in = inputs + row * d.in_row_step;
    uint8_t* out = d.out + row * d.out_row_step;
    for (int32_t left = d.pixels; left != 0;
         --left, in += d.in_pixel_step, out += d.out_pixel_step) {
      if (waiting == nullptr) {
        loop(taps, in, sums.of_pixel[0], sums.of_pixel[0] + count);
        waiting = out;
      } else {
        loop(taps, in, sums.of_pixel[1], sums.of_pixel[1] + count);
        sums.template write<2>(waiting, out - waiting);
        waiting = nullptr;
      }
    }
  }
  if (waiting != nullptr) sums.template write<1>(waiting);
}

}  // namespace

template <class T>
void convolve(const Depthwise& d) {
  constexpr bool kInt8 = kSame<T, int8_t>;
  const bool own = d.depth_multiplier == 1;
  TapLoop* loop = own ? (kInt8 ? own_int8 : own_int16) : (kInt8 ? shared_int8 : shared_int16);
  if (d.tap_count == 0) loop = no_taps;
  Sums<T> sums(d.channels, false);
  Taps taps{d.taps, nullptr, in_both_halves(-d.channels.input_zero_point), d.tap_count};
  for (int32_t lane = 0; lane < d.lanes;) {
    int32_t count = min(d.lanes - lane, kSumChannels);
    int32_t input_lane = lane;
    if (!own) {
      input_lane = (d.phase + lane) / d.depth_multiplier;
      count = min(count, (input_lane + 1) * d.depth_multiplier - d.phase - lane);
    }
    count &= -4;
    if (count == 0) {
      portable::convolve_lane<T>(d, lane++);
      continue;
    }
    taps.weights = d.weights + lane;
    sums.choose_channels(lane, count);
    convolve_lanes(d, loop, taps, d.in + input_lane * kBytes<T>, count, sums);
    lane += count;
  }
}

template void convolve<int8_t>(const Depthwise&);
template void convolve<int16_t>(const Depthwise&);

}  // namespace tarn::arm_dsp
#endif  // TARN_HAS_ARM_DSP
