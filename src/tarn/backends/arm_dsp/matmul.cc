#include "tarn/backends/arm_dsp/matmul.h"

#if TARN_HAS_ARM_DSP
#include "tarn/backends/arm_dsp/sums.h"

namespace tarn::arm_dsp {
namespace {

// The inner loops need all 14 registers, which compilers won't grant, so they are whole functions
// in assembly. They read this struct by offset.
struct Dots {
  const uint8_t* patch;
  int32_t weight_stride;
  uint32_t other;  // The second patch, or minus the zero point in both halves.
  int32_t depth;   // At least 4.
};

// Writes sums up to `end` or just past it, two or four rows of weights at a time.
using DotLoop = void(const Dots& dots, const uint8_t* weights, int32_t* sums, const int32_t* end);

// The depth goes in groups of four. r0-r3 are the sums, r4 the patch, r5 the weights, r6 their
// stride and r7 `other`. A last, short group is read from where it ends, so as to stay within its
// row, and shifted down. The stack holds:
//   0 four zeros, 16 the patch, 20 other, 24 the loop's entry, 28 the end of the whole groups,
//   32 the short group's shift, 36 where the next sums go, 40 their end, 44 the stride to more rows
// clang-format off
#define TARN_DOT_LOOP(unroll, instructions, log_patch_bytes, log_rows, set_up, group, short_group, store) \
  __asm__ volatile(                                                                \
      "push {r4-r11, lr}\n"                                                        \
      "ldm r0, {r4, r6, r7, r8}\n"                                                 \
      "mov r5, r1\n"                                                               \
      "lsr r9, r8, #2\n"                                                           \
      "add r10, r4, r9, lsl #" log_patch_bytes "\n"                                \
      TARN_FIND_ENTRY(unroll, instructions)                                        \
      "rsb r11, r8, #0\n and r11, r11, #3\n lsl r11, r11, #3\n"                    \
      "rsb r12, r8, r6, lsl #" log_rows "\n"                                       \
      "push {r2, r3, r12}\n"                                                       \
      "movs r0, #0\n movs r1, #0\n movs r2, #0\n movs r3, #0\n"                    \
      "push {r0-r4, r7, r9-r11}\n"                                                 \
      set_up                                                                       \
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
      store                                                                        \
      "str r8, [sp, #36]\n"                                                        \
      "ldr r4, [sp, #44]\n"                                                        \
      "add r5, r4\n"                                                               \
      "cmp r8, r9\n"                                                               \
      "it lo\n"                                                                    \
      "ldmlo sp, {r0-r4, r7, pc}\n"                                                \
      "add sp, #48\n"                                                              \
      "pop {r4-r11, pc}\n")

// Widens the word of weights at `address` into r12 and lr.
#define TARN_WEIGHTS(address, shift) \
  "ldr r12, " address "\n" shift "sxtb16 lr, r12, ror #8\n sxtb16 r12, r12\n"
#define TARN_SHIFT "ldr lr, [sp, #32]\n lsr r12, r12, lr\n"
#define TARN_ADD(sum, even, odd) "smlad " sum ", " even ", r12, " sum "\n smlad " sum ", " odd ", lr, " sum "\n"

#define TARN_TWO_BY_TWO(shift)                                                                 \
  "ldrd r8, r9, [r4], #8\n ldrd r10, r11, [r7], #8\n"                                          \
  TARN_WEIGHTS("[r5, r6]", shift) TARN_ADD("r1", "r8", "r9") TARN_ADD("r3", "r10", "r11")      \
  TARN_WEIGHTS("[r5], #4", shift) TARN_ADD("r0", "r8", "r9") TARN_ADD("r2", "r10", "r11")

static_assert(sizeof(SumRow) == 272);
__attribute__((naked, noinline, aligned(4))) void two_by_two(const Dots& /*dots*/, const uint8_t* /*weights*/,
                                                 int32_t* /*sums*/, const int32_t* /*end*/) {
  TARN_DOT_LOOP("4", "16", "3", "1", "", TARN_TWO_BY_TWO(""), TARN_TWO_BY_TWO(TARN_SHIFT),
      "strd r2, r3, [r8, #272]\n strd r0, r1, [r8], #8\n");
}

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
  TARN_DOT_LOOP(unroll, instructions, log_patch_bytes, "2", "add r10, r6, r6, lsl #1\n",    \
      patch TARN_FOUR_CHANNELS(widen, TARN_WHOLE), short_patch TARN_FOUR_CHANNELS(widen, TARN_SHORT), \
      "stm r8!, {r0-r3}\n")

__attribute__((naked, noinline, aligned(4))) void one_by_four(const Dots& /*dots*/, const uint8_t* /*weights*/,
                                                  int32_t* /*sums*/, const int32_t* /*end*/) {
  TARN_ONE_BY_FOUR(TARN_GROUPS, "22", "3", "ldr r9, [r4, #4]\n ldr r8, [r4], #8\n", "ldrd r8, r9, [r4]\n", "");
}

__attribute__((naked, noinline, aligned(4))) void one_unwidened_by_four(const Dots& /*dots*/, const uint8_t* /*weights*/,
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
  const uint32_t minus_zero = dots.other;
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

template <int32_t kRows>
TARN_INLINE void add_up(DotLoop loop, const Dots& dots, const uint8_t* weights, int32_t* sums,
                        int32_t count) {
  const int32_t whole = count & -kRows;
  if (whole != 0) loop(dots, weights, sums, sums + whole);
  if (whole == count) return;
  if (kSmallCode || loop != one_unwidened_by_four) {
    return add_up_singly(loop, dots, weights, sums, whole, count);
  }
  for (int32_t i = whole; i < count; ++i)
    sums[i] = dot_unwidened(dots, weights + i * dots.weight_stride);
}

// Up to three bytes, with zeros after them.
TARN_NOINLINE uint32_t padded(const uint8_t* bytes, int32_t count) {
  uint32_t word = 0;
  while (count != 0) word = word << 8 | bytes[--count];
  return word;
}

template <class T>
void multiply(const Matmul& m, bool widened) {
  Sums<T> sums(m.channels, m.raw_sums);
  const bool shallow = m.depth < 4;
  uint32_t shallow_rows[kSumChannels];
  uint32_t shallow_patch;
  Dots dots{nullptr, shallow ? 4 : m.weight_step, 0, shallow ? 4 : m.depth};
  for (int32_t first = 0; first < m.channel_count; first += kSumChannels) {
    const int32_t count = min(m.channel_count - first, kSumChannels);
    sums.choose_channels(first, count);
    const uint8_t* weights = m.weights + first * m.weight_step;
    if (shallow) {
      for (int32_t i = 0; i < count; ++i) {
        shallow_rows[i] = padded(weights + i * m.weight_step, m.depth);
      }
      weights = reinterpret_cast<const uint8_t*>(shallow_rows);
    }
    const uint8_t* patch = m.patches;
    uint8_t* out = m.out;
    int32_t left = m.pixels;
    // To save the one-pixel loop, small code runs an odd last pixel as both pixels of a pair.
    for (; widened && left >= (kSmallCode ? 1 : 2);
         left -= 2, patch += 2 * m.patch_step, out += 2 * m.out_step) {
      const bool alone = kSmallCode && left == 1;
      dots.patch = patch;
      dots.other = reinterpret_cast<uintptr_t>(alone ? patch : patch + m.patch_step);
      add_up<2>(two_by_two, dots, weights, sums.of_pixel[0], count);
      alone ? sums.template write<1>(out) : sums.template write<2>(out, m.out_step);
    }
    for (; left > 0; --left, patch += m.patch_step, out += m.out_step) {
      dots.patch = patch;
      dots.other = in_both_halves(-m.channels.input_zero_point);
      if (shallow && !widened) {
        shallow_patch = padded(patch, m.depth);
        dots.patch = reinterpret_cast<const uint8_t*>(&shallow_patch);
      }
      add_up<4>(widened && !kSmallCode ? one_by_four : one_unwidened_by_four, dots, weights,
                sums.of_pixel[0], count);
      sums.template write<1>(out);
    }
  }
}

constexpr int32_t widened_index(int32_t k) { return (k & ~3) | (k >> 1 & 1) | (k << 1 & 2); }

}  // namespace

template <class T>
void im2col_widened(const Block& block, int32_t zero_point) {
  const uint32_t minus_zero = in_both_halves(-zero_point);
  const int32_t bytes = block.lanes * kBytes<T>;
  const auto widened = [zero_point](const uint8_t* in, int32_t index) {
    return static_cast<int16_t>(load<T>(in, index) - zero_point);
  };
  portable::for_each_pixel(block, [&](const uint8_t* in, uint8_t* out) {
    // Patches start at multiples of 8 bytes, so an address tells its place in a group of four.
    int32_t k = static_cast<int32_t>(reinterpret_cast<uintptr_t>(out) / 2 % 4);
    auto* group = reinterpret_cast<int16_t*>(out) - k;
    const uint8_t* const end = in + bytes;
    if (k != 0) {
      for (; k < 4 && in != end; ++k, in += sizeof(T)) group[widened_index(k)] = widened(in, 0);
      group += 4;
    }
    for (; end - in >= 4 * kBytes<T>; in += 4 * sizeof(T), group += 4) {
      using Word __attribute__((may_alias)) = uint32_t;
      const auto first = load<uint32_t>(in);
      const auto last = load<uint32_t>(in, kBytes<T> - 1);
      reinterpret_cast<Word*>(group)[0] =
          kSame<T, int8_t> ? add_even_int8(minus_zero, first) : low_halves(first, last);
      reinterpret_cast<Word*>(group)[1] =
          kSame<T, int8_t> ? add_odd_int8(minus_zero, first) : high_halves(first, last);
    }
    if (end - in > 0) group[0] = widened(in, 0);
    if (end - in > kBytes<T>) group[2] = widened(in, 1);
    if (end - in > 2 * kBytes<T>) group[1] = widened(in, 2);
  });
}

template void im2col_widened<int8_t>(const Block&, int32_t);
template void im2col_widened<int16_t>(const Block&, int32_t);

void multiply_widened(const Matmul& m) { multiply<int8_t>(m, true); }

void multiply_unwidened(const Matmul& m) { multiply<int8_t>(m, false); }

void multiply_widened_to_int16(const Matmul& m) { multiply<int16_t>(m, true); }

void multiply_unwidened_to_int16(const Matmul& m) { multiply<int16_t>(m, false); }

void multiply_int16(const Matmul& m) {
  constexpr auto kNarrow = [](const Matmul& narrow) { multiply<int16_t>(narrow, true); };
  m.channels.wide ? portable::multiply_wide(m, kNarrow) : kNarrow(m);
}

void multiply_int16_by_int16(const Matmul& m) {
  portable::multiply_row_pairs(m, [](const uint8_t* patch, const uint8_t* a, const uint8_t* b,
                                     int32_t depth, int64_t(&sums)[2]) {
    _Pragma("GCC unroll 4") for (int32_t left = depth / 2; left != 0;
                                 --left, patch += 4, a += 4, b += 4) {
      sums[0] = add_both_products_wide(sums[0], load<uint32_t>(patch), load<uint32_t>(a));
      sums[1] = add_both_products_wide(sums[1], load<uint32_t>(patch), load<uint32_t>(b));
    }
    if (depth % 2 == 0) return;
    sums[0] += int64_t{load<int16_t>(patch)} * load<int16_t>(a);
    sums[1] += int64_t{load<int16_t>(patch)} * load<int16_t>(b);
  });
}

}  // namespace tarn::arm_dsp
#endif  // TARN_HAS_ARM_DSP
