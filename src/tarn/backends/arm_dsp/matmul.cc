#include "tarn/backends/devices.h"

#if TARN_HAS_ARM_DSP
#include "tarn/backends/arm_dsp/instructions.h"
#include "tarn/backends/arm_dsp/weighted.h"
#include "tarn/backends/portable/weighted.h"

namespace tarn::arm_dsp {
namespace {

// The inner loops need all 14 registers, which compilers won't grant, so they are whole functions
// in assembly. They read this struct by offset.
struct Dots {
  int32_t sums[4];
  const uint8_t* patch;
  const uint8_t* weights;
  int32_t weight_step;
  uint32_t other;  // The second patch, or minus the zero point in both halves.
  int32_t groups;  // Of four steps of depth. At least 1.
};

// Takes one group, then two, as the count's low bits say, and then four at a time. r0-r3 are the
// sums, r4 the patch, r5 the weights, r6 their step and r7 `other`. The patch's end is on the
// stack.
// clang-format off
#define TARN_DOT_LOOP(patch_shift, set_up, group)                                  \
  __asm__ volatile(                                                                \
      "push {r0, r4-r11, lr}\n"                                                    \
      "ldm r0, {r0-r8}\n"                                                          \
      "add r9, r4, r8, lsl #" patch_shift "\n"                                     \
      "push {r8, r9}\n"                                                            \
      set_up                                                                       \
      "lsls r9, r8, #30\n"                                                         \
      "beq 3f\n"                                                                   \
      "lsls r9, r8, #31\n"                                                         \
      "beq 1f\n"                                                                   \
      group                                                                        \
      "ldr r8, [sp]\n"                                                             \
      "tst r8, #2\n"                                                               \
      "beq 2f\n"                                                                   \
      "1:\n" group group                                                           \
      "2: ldr r8, [sp, #4]\n"                                                      \
      "cmp r4, r8\n"                                                               \
      "beq 4f\n"                                                                   \
      "3:\n" group group group group                                               \
      "ldr r8, [sp, #4]\n"                                                         \
      "cmp r4, r8\n"                                                               \
      "bne 3b\n"                                                                   \
      "4: pop {r4-r6}\n"                                                           \
      "stm r6, {r0-r3}\n"                                                          \
      "pop {r4-r11, pc}\n")

// Widens the word of weights at `address` into r12 and lr.
#define TARN_WEIGHTS(address) "ldr r12, " address "\n sxtb16 lr, r12, ror #8\n sxtb16 r12, r12\n"
#define TARN_ADD(sum, even, odd) "smlad " sum ", " even ", r12, " sum "\n smlad " sum ", " odd ", lr, " sum "\n"

// The sums are pixel 0 by channel 0, pixel 1 by channel 0, and the same for channel 1.
__attribute__((naked, noinline)) void two_by_two(Dots* /*dots*/) {
  TARN_DOT_LOOP("3", "",
      "ldrd r8, r9, [r4], #8\n ldrd r10, r11, [r7], #8\n"
      TARN_WEIGHTS("[r5, r6]") TARN_ADD("r2", "r8", "r9") TARN_ADD("r3", "r10", "r11")
      TARN_WEIGHTS("[r5], #4") TARN_ADD("r0", "r8", "r9") TARN_ADD("r1", "r10", "r11"));
}

#define TARN_FOUR_CHANNELS                                  \
  TARN_WEIGHTS("[r5, r10]") TARN_ADD("r3", "r8", "r9")        \
  TARN_WEIGHTS("[r5, r6, lsl #1]") TARN_ADD("r2", "r8", "r9") \
  TARN_WEIGHTS("[r5, r6]") TARN_ADD("r1", "r8", "r9")         \
  TARN_WEIGHTS("[r5], #4") TARN_ADD("r0", "r8", "r9")

__attribute__((naked, noinline)) void one_by_four(Dots* /*dots*/) {
  TARN_DOT_LOOP("3", "add r10, r6, r6, lsl #1\n", "ldrd r8, r9, [r4], #8\n" TARN_FOUR_CHANNELS);
}

__attribute__((naked, noinline)) void one_unwidened_by_four(Dots* /*dots*/) {
  TARN_DOT_LOOP("2", "add r10, r6, r6, lsl #1\n",
      "ldr r8, [r4], #4\n sxtab16 r9, r7, r8, ror #8\n sxtab16 r8, r7, r8\n" TARN_FOUR_CHANNELS);
}
// clang-format on

constexpr int32_t widened_index(int32_t k) { return (k & ~3) | (k >> 1 & 1) | (k << 1 & 2); }

// The last few steps of the depth, from `first` on.
template <bool kWidened>
TARN_NOINLINE int32_t rest_of_dot(const Matmul& m, int32_t pixel, int32_t channel, int32_t first) {
  const uint8_t* patch = m.patches + pixel * m.patch_step;
  int32_t sum = 0;
  for (int32_t k = first; k < m.depth; ++k) {
    const int32_t x = kWidened ? load<int16_t>(patch, widened_index(k))
                               : load<int8_t>(patch, k) - m.channels.input_zero_point;
    sum += x * load<int8_t>(m.weights + channel * m.weight_step, k);
  }
  return sum;
}

// Widened patches end in zeros, so a row of weights may be read on into the next. The last can't.
template <bool kWidened>
TARN_INLINE int32_t groups_for(const Matmul& m, int32_t last_channel) {
  const bool may_read_on = kWidened && last_channel + 1 < m.channel_count && m.depth >= 2;
  return (may_read_on ? m.depth + 3 : m.depth) / 4;
}

// The usual case of one pixel: whole groups, and four channels at a time. Gives the channels done.
template <bool kWidened>
TARN_INLINE int32_t multiply_whole_fours(const Matmul& m, Dots& dots, uint8_t* out) {
  const Channels channels = m.channels;
  if (m.raw_sums || m.depth % 4 != 0 || channels.bias == nullptr || is_narrow(channels.limits))
    return 0;
  const ToInt8<false> finish(channels.zero_point, channels.limits);
  dots.weights = m.weights;
  dots.weight_step = m.weight_step;
  dots.groups = m.depth / 4;
  int32_t channel = 0;
  for (; channel + 4 <= m.channel_count; channel += 4, dots.weights += 4 * dots.weight_step) {
    _Pragma("GCC unroll 4") for (int32_t i = 0; i < 4; ++i) dots.sums[i] =
        load<int32_t>(channels.bias + 4 * channel, i);
    (kWidened ? one_by_four : one_unwidened_by_four)(&dots);
    _Pragma("GCC unroll 4") for (int32_t i = 0; i < 4; ++i) {
      store(out + channel, i, finish(twice_rescaled(dots.sums[i], channels, channel + i)));
    }
  }
  return channel;
}

template <bool kWidened>
void multiply_one_pixel(const Matmul& m, int32_t pixel) {
  const ToInt8<true> finish(m.channels.zero_point, m.channels.limits);
  uint8_t* out = m.out + pixel * m.out_step;
  Dots dots;
  dots.patch = m.patches + pixel * m.patch_step;
  dots.other = in_both_halves(-m.channels.input_zero_point);
  for (int32_t channel = multiply_whole_fours<kWidened>(m, dots, out); channel < m.channel_count;) {
    // The last few channels go singly, as four copies of one.
    const int32_t count = channel + 4 <= m.channel_count ? 4 : 1;
    dots.weights = m.weights + channel * m.weight_step;
    dots.weight_step = count == 4 ? m.weight_step : 0;
    dots.groups = groups_for<kWidened>(m, channel + count - 1);
    for (int32_t& sum : dots.sums) sum = 0;
    if (dots.groups > 0) (kWidened ? one_by_four : one_unwidened_by_four)(&dots);
    const bool has_rest = 4 * dots.groups < m.depth;
    for (int32_t i = 0; i < count; ++i, ++channel) {
      int32_t sum = wrapping_add(dots.sums[i], portable::bias_of<int32_t>(m.channels, channel));
      if (has_rest)
        sum = wrapping_add(sum, rest_of_dot<kWidened>(m, pixel, channel, 4 * dots.groups));
      if (m.raw_sums) {
        store(out, channel, sum);
      } else {
        store(out, channel, finish(twice_rescaled(sum, m.channels, channel)));
      }
    }
  }
}

// Two channels of an even number of pixels, with any multipliers, limits and depth.
TARN_NOINLINE void multiply_pairs_carefully(const Matmul& m, int32_t channel, Dots& dots) {
  const ToInt8<true> finish(m.channels.zero_point, m.channels.limits);
  for (int32_t pixel = 0; pixel + 1 < m.pixels; pixel += 2) {
    for (int32_t i = 0; i < 4; ++i)
      dots.sums[i] = portable::bias_of<int32_t>(m.channels, channel + i / 2);
    dots.patch = m.patches + pixel * m.patch_step;
    dots.other = reinterpret_cast<uintptr_t>(dots.patch + m.patch_step);
    if (dots.groups > 0) two_by_two(&dots);
    for (int32_t i = 0; i < 4; ++i) {
      int32_t sum = dots.sums[i];
      if (4 * dots.groups < m.depth) {
        sum = wrapping_add(sum,
                           rest_of_dot<true>(m, pixel + i % 2, channel + i / 2, 4 * dots.groups));
      }
      store(m.out + (pixel + i % 2) * m.out_step, channel + i / 2,
            finish(twice_rescaled(sum, m.channels, channel + i / 2)));
    }
  }
}

template <bool kNarrow>
TARN_INLINE void multiply_pairs(const Matmul& m, int32_t channel, Dots& dots) {
  const Multiplier multipliers[] = {m.channels.multiplier(channel),
                                    m.channels.multiplier(channel + 1)};
  if (!shrinks(multipliers[0]) || !shrinks(multipliers[1]) || 4 * dots.groups < m.depth) {
    return multiply_pairs_carefully(m, channel, dots);
  }
  const ToInt8<kNarrow> finish(m.channels.zero_point, m.channels.limits);
  const Shrink first(multipliers[0]);
  const Shrink second(multipliers[1]);
  const int32_t biases[] = {portable::bias_of<int32_t>(m.channels, channel),
                            portable::bias_of<int32_t>(m.channels, channel + 1)};
  const int32_t out_step = m.out_step;
  const uint8_t* patch = m.patches;
  uint8_t* out = m.out + channel;
  for (int32_t left = m.pixels / 2; left != 0; --left) {
    dots.sums[0] = dots.sums[1] = biases[0];
    dots.sums[2] = dots.sums[3] = biases[1];
    dots.patch = patch;
    dots.other = reinterpret_cast<uintptr_t>(patch += m.patch_step);
    patch += m.patch_step;
    two_by_two(&dots);
    _Pragma("GCC unroll 2") for (int32_t i = 0; i < 2; ++i, out += out_step) {
      const int32_t sums[] = {dots.sums[i], dots.sums[2 + i]};
      store(out, 0, finish(first.twice(sums[0])));
      store(out, 1, finish(second.twice(sums[1])));
    }
  }
}

template <bool kNarrow>
TARN_NOINLINE void multiply_all_pairs(const Matmul& m) {
  constexpr int32_t kShortRow = 80;
  uint8_t last_rows[2 * kShortRow];
  Dots dots;
  dots.weight_step = m.weight_step;
  // An odd last channel pairs with the one before it again.
  for (int32_t next = 0; next < m.channel_count; next += 2) {
    const int32_t channel = min(next, m.channel_count - 2);
    dots.weights = m.weights + channel * m.weight_step;
    dots.groups = groups_for<true>(m, channel + 1);
    if (4 * dots.groups < m.depth && m.depth <= kShortRow && next + 2 >= m.channel_count) {
      // Short rows feel a slow end the most, and a copy of them can be read past.
      for (int32_t i = 0; i < 2; ++i)
        memcpy(last_rows + i * kShortRow, dots.weights + i * m.weight_step, m.depth);
      dots.weights = last_rows;
      dots.weight_step = kShortRow;
      ++dots.groups;
    }
    multiply_pairs<kNarrow>(m, channel, dots);
  }
}

}  // namespace

void gather_widened(const Block& block, int32_t zero_point) {
  const uint32_t minus_zero = in_both_halves(-zero_point);
  const int32_t lanes = block.lanes;
  portable::for_each_pixel(block, [&](const uint8_t* in, uint8_t* out) {
    // Patches start at multiples of 8 bytes, so an address tells its place in a group of four.
    int32_t k = static_cast<int32_t>(reinterpret_cast<uintptr_t>(out) / 2 % 4);
    auto* group = reinterpret_cast<int16_t*>(out) - k;
    const uint8_t* const end = in + lanes;
    if (k != 0) {
      for (; k < 4 && in != end; ++k)
        group[widened_index(k)] = static_cast<int16_t>(load<int8_t>(in++) - zero_point);
      group += 4;
    }
    for (; end - in >= 4; in += 4, group += 4) {
      using Word __attribute__((may_alias)) = uint32_t;
      const auto word = load<uint32_t>(in);
      reinterpret_cast<Word*>(group)[0] = add_even_int8(minus_zero, word);
      reinterpret_cast<Word*>(group)[1] = add_odd_int8(minus_zero, word);
    }
    if (end - in > 0) group[0] = static_cast<int16_t>(load<int8_t>(in, 0) - zero_point);
    if (end - in > 1) group[2] = static_cast<int16_t>(load<int8_t>(in, 1) - zero_point);
    if (end - in > 2) group[1] = static_cast<int16_t>(load<int8_t>(in, 2) - zero_point);
  });
}

void multiply_widened(const Matmul& m) {
  int32_t pixel = 0;
  if (m.pixels > 1 && m.channel_count > 1 && !m.raw_sums) {
    (is_narrow(m.channels.limits) ? multiply_all_pairs<true> : multiply_all_pairs<false>)(m);
    pixel = m.pixels - m.pixels % 2;
  }
  for (; pixel < m.pixels; ++pixel) multiply_one_pixel<true>(m, pixel);
}

void multiply_unwidened(const Matmul& m) {
  for (int32_t pixel = 0; pixel < m.pixels; ++pixel) multiply_one_pixel<false>(m, pixel);
}

}  // namespace tarn::arm_dsp
#endif  // TARN_HAS_ARM_DSP
