#include "tarn/backends/arm_dsp/lone_pixel.h"

#include "tarn/backends/arm_dsp/detect.h"

#if TARN_HAS_ARM_DSP
#include "tarn/backends/arm_dsp/assembly.h"
#include "tarn/backends/arm_dsp/patches.h"
#include "tarn/backends/arm_dsp/sums.h"

namespace tarn::arm_dsp {
namespace {

// The inner loops need all 14 registers, which compilers won't grant, so they are whole functions
// in assembly. They read this struct by offset.
struct Dots {
  const uint8_t* patch;
  int32_t weight_stride;
  uint32_t minus_zero;  // In both halves.
  int32_t depth;        // At least 4.
};

// Writes sums up to `end` or just past it, four rows of weights at a time.
using DotLoop = void(const Dots& dots, const uint8_t* weights, int32_t* sums, const int32_t* end);

// The depth goes in groups of four. r0-r3 are the sums, r4 the patch, r5 the weights, r6 their
// stride and r7 `minus_zero`. A last, short group is read from where it ends, so as to stay within
// its row, and shifted down. The stack holds:
//   0 four zeros, 16 the patch, 20 minus_zero, 24 the loop's entry, 28 the end of the whole groups,
//   32 the short group's shift, 36 where the next sums go, 40 their end, 44 the stride to more rows
// clang-format off
#define TARN_DOT_LOOP(unroll, instructions, log_patch_bytes, group, short_group) \
  __asm__ volatile(                                                                \
      "push {r4-r11, lr}\n"                                                        \
      "ldm r0, {r4, r6, r7, r8}\n"                                                 \
      "mov r5, r1\n"                                                               \
      "lsr r9, r8, #2\n"                                                           \
      "add r10, r4, r9, lsl #" log_patch_bytes "\n"                                \
      TARN_FIND_ENTRY(unroll, instructions)                                        \
      "rsb r11, r8, #0\n and r11, r11, #3\n lsl r11, r11, #3\n"                    \
      "rsb r12, r8, r6, lsl #2\n"                                                  \
      "push {r2, r3, r12}\n"                                                       \
      "movs r0, #0\n movs r1, #0\n movs r2, #0\n movs r3, #0\n"                    \
      "push {r0-r4, r7, r9-r11}\n"                                                 \
      "add r10, r6, r6, lsl #1\n"                                                  \
      "bx r9\n"                                                                    \
      "1: .rept " unroll "\n" group ".endr\n"                                      \
      "ldrd r8, r9, [sp, #28]\n"                                                   \
      "cmp r4, r8\n"                                                               \
      "bne 1b\n"                                                                   \
      "cmp r9, #0\n"                                                               \
      "beq 2f\n"                                                                   \
      "sub r5, r5, r9, lsr #3\n"                                                   \
      short_group                                                                  \
      "2: ldrd r8, r9, [sp, #36]\n"                                                \
      "stm r8!, {r0-r3}\n"                                                         \
      "str r8, [sp, #36]\n"                                                        \
      "ldr r4, [sp, #44]\n"                                                        \
      "add r5, r4\n"                                                               \
      "cmp r8, r9\n"                                                               \
      "it lo\n"                                                                    \
      "ldmlo sp, {r0-r4, r7, pc}\n"                                                \
      "add sp, #48\n"                                                              \
      "pop {r4-r11, pc}\n")

// Loads that follow each other take one cycle each, and the first takes two. So two rows' weights are
// loaded together, and the first two with the patch.
#define TARN_ROW(sum, word, shift) \
  shift(word) "sxtb16 lr, " word ", ror #8\n sxtb16 " word ", " word "\n" \
  "smlad " sum ", r8, " word ", " sum "\n smlad " sum ", r9, lr, " sum "\n"
#define TARN_WHOLE(word) ""
#define TARN_SHORT(word) "ldr lr, [sp, #32]\n lsr " word ", " word ", lr\n"
#define TARN_FOUR_CHANNELS(widen, shift)                            \
  "ldr r11, [r5, r10]\n ldr r12, [r5, r6, lsl #1]\n" widen          \
  TARN_ROW("r3", "r11", shift) TARN_ROW("r2", "r12", shift)         \
  "ldr r11, [r5, r6]\n ldr r12, [r5], #4\n"                         \
  TARN_ROW("r1", "r11", shift) TARN_ROW("r0", "r12", shift)

#define TARN_ONE_BY_FOUR(unroll, instructions, log_patch_bytes, patch, short_patch, widen)               \
  TARN_DOT_LOOP(unroll, instructions, log_patch_bytes, patch TARN_FOUR_CHANNELS(widen, TARN_WHOLE), \
      short_patch TARN_FOUR_CHANNELS(widen, TARN_SHORT))

TARN_NAKED void one_by_four(const Dots& /*dots*/, const uint8_t* /*weights*/,
                            int32_t* /*sums*/, const int32_t* /*end*/) {
  TARN_ONE_BY_FOUR(TARN_GROUPS, "22", "3", "ldr r9, [r4, #4]\n ldr r8, [r4], #8\n", "ldrd r8, r9, [r4]\n", "");
}

TARN_NAKED void one_unwidened_by_four(const Dots& /*dots*/, const uint8_t* /*weights*/,
                                      int32_t* /*sums*/, const int32_t* /*end*/) {
  TARN_ONE_BY_FOUR(TARN_MORE_GROUPS, "23", "2", "ldr r8, [r4], #4\n",
      "sub r4, r4, r9, lsr #3\n ldr r8, [r4]\n lsr r8, r8, r9\n",
      "sxtab16 r9, r7, r8, ror #8\n sxtab16 r8, r7, r8\n");
}
// clang-format on

// The rows that don't fill a block go one at a time. With a stride of 0, every row of the block is
// that one.
TARN_NOINLINE void add_up_singly(DotLoop loop, Dots dots, const uint8_t* weights, int32_t* sums,
                                 int32_t first, int32_t count) {
  const int32_t stride = dots.weight_stride;
  dots.weight_stride = 0;
  for (int32_t i = first; i < count; ++i) loop(dots, weights + i * stride, sums + i, sums + i + 1);
}

// A lone row, such as a detector's last layer, would take four times as long that way.
TARN_NOINLINE int32_t dot_unwidened(const Dots& dots, const uint8_t* row) {
  const uint8_t* patch = dots.patch;
  const uint32_t minus_zero = dots.minus_zero;
  int32_t sum = 0;
  const auto add = [&](uint32_t x, uint32_t w) __attribute__((always_inline)) {
    sum = add_both_products(sum, add_even_int8(minus_zero, x), even_int8(w));
    sum = add_both_products(sum, add_odd_int8(minus_zero, x), odd_int8(w));
  };
  _Pragma("GCC unroll 2") for (int32_t left = dots.depth >> 3; left != 0; --left) {
    uint32_t x[2];
    uint32_t w[2];
    __asm__("ldr %0, [%4], #4\n ldr %2, [%5], #4\n ldr %1, [%4], #4\n ldr %3, [%5], #4"
            : "=&r"(x[0]), "=&r"(x[1]), "=&r"(w[0]), "=&r"(w[1]), "+r"(patch), "+r"(row)
            :
            : "memory");
    add(x[0], w[0]);
    add(x[1], w[1]);
  }
  for (int32_t k = 0; k < (dots.depth & 7); ++k) {
    sum = wrapping_add(
        sum, (load<int8_t>(patch, k) + static_cast<int16_t>(minus_zero)) * load<int8_t>(row, k));
  }
  return sum;
}

TARN_INLINE void add_up(DotLoop loop, const Dots& dots, const uint8_t* weights, int32_t* sums,
                        int32_t count) {
  const int32_t whole = count & -4;
  if (whole != 0) loop(dots, weights, sums, sums + whole);
  if (whole == count) return;
  if (kSmallCode || loop != one_unwidened_by_four) {
    return add_up_singly(loop, dots, weights, sums, whole, count);
  }
  for (int32_t i = whole; i < count; ++i)
    sums[i] = dot_unwidened(dots, weights + i * dots.weight_stride);
}

// The loops need rows of at least a word, so shorter ones are copied.
class WordRows {
 public:
  TARN_INLINE const uint8_t* of(const uint8_t* rows, int32_t stride, int32_t count, int32_t depth) {
    if (depth >= kGroupDepth) return rows;
    for (int32_t i = 0; i < count; ++i) words_[i] = last_group(rows + i * stride, depth);
    return reinterpret_cast<const uint8_t*>(words_);
  }

 private:
  uint32_t words_[kSumChannels];
};

// Flipping the sign bit makes each weight 128 more, and unsigned.
uint32_t sum_of(const uint8_t* row, int32_t depth) {
  constexpr uint32_t kSignBits = 0x80808080;
  const int32_t regular = regular_groups(depth);
  int32_t sum = add_byte_distances(-512 * (regular + 1), last_group(row, depth) ^ kSignBits, 0);
  for (int32_t i = 0; i < regular; ++i)
    sum = add_byte_distances(sum, load<uint32_t>(row, i) ^ kSignBits, 0);
  return sum;
}

TARN_INLINE Dots dots_for(const uint8_t* patch, int32_t row_stride, int32_t zero_point,
                          int32_t depth) {
  return {patch, depth < kGroupDepth ? kGroupDepth : row_stride, in_both_halves(-zero_point),
          max(depth, kGroupDepth)};
}

}  // namespace

template <class T, bool kWidened>
void multiply_singly(const Matmul& m) {
  Sums<T> sums(m.channels, m.raw_sums);
  WordRows short_rows;
  uint32_t short_patch;
  Dots dots = dots_for(nullptr, m.weight_step, m.channels.input_zero_point, m.depth);
  for (int32_t first = 0; first < m.channel_count; first += kSumChannels) {
    const int32_t count = min(m.channel_count - first, kSumChannels);
    sums.choose_channels(first, count);
    const uint8_t* const weights =
        short_rows.of(m.weights + first * m.weight_step, m.weight_step, count, m.depth);
    for (int32_t pixel = 0; pixel < m.pixels; ++pixel) {
      dots.patch = m.patches + pixel * m.patch_step;
      if (!kWidened && m.depth < kGroupDepth) {
        short_patch = last_group(dots.patch, m.depth);
        dots.patch = reinterpret_cast<const uint8_t*>(&short_patch);
      }
      add_up(kWidened ? one_by_four : one_unwidened_by_four, dots, weights, sums.of_pixel[0],
             count);
      sums.template write<1>(m.out + pixel * m.out_step);
    }
  }
}

template void multiply_singly<int8_t, false>(const Matmul&);
template void multiply_singly<int8_t, true>(const Matmul&);
template void multiply_singly<int16_t, false>(const Matmul&);
template void multiply_singly<int16_t, true>(const Matmul&);

// The channel's weights take the place of a patch, and the patches that of four rows of weights.
void multiply_one_channel(const Matmul& m) {
  const Channels& channels = m.channels;
  const uint32_t excess =
      static_cast<uint32_t>(channels.input_zero_point) * sum_of(m.weights, m.depth);
  const auto bias = static_cast<int32_t>(portable::bias_of<int32_t>(channels, 0) - excess);
  const Shrink shrink(channels.multiplier(0));
  const ToElement<int8_t, true> to_element(channels.zero_point, channels.limits);
  const uint32_t short_row = last_group(m.weights, m.depth);
  const uint8_t* const row =
      m.depth < kGroupDepth ? reinterpret_cast<const uint8_t*>(&short_row) : m.weights;
  const Dots dots = dots_for(row, m.patch_step, 0, m.depth);
  WordRows short_patches;
  SumRow sums;
  for (int32_t first = 0; first < m.pixels; first += kSumChannels) {
    const int32_t count = min(m.pixels - first, kSumChannels);
    add_up(one_unwidened_by_four, dots,
           short_patches.of(m.patches + first * m.patch_step, m.patch_step, count, m.depth), sums,
           count);
    const int32_t stride = m.out_step;
    uint8_t* out = m.out + first * stride;
    if (channels.shrinks && !m.raw_sums) {
      for (int32_t i = 0; i < count; ++i, out += stride) {
        store(out, 0, to_element(shrink.twice(wrapping_add(sums[i], bias))));
      }
    } else {
      for (int32_t i = 0; i < count; ++i, out += stride) {
        portable::store_sum<int8_t>(channels, m.raw_sums, out, 0, wrapping_add(sums[i], bias));
      }
    }
  }
}

}  // namespace tarn::arm_dsp
#endif  // TARN_HAS_ARM_DSP
