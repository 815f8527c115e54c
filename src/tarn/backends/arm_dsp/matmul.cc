// Two pixels times two rows of weights, which are read where the model has them. A pair of rows
// meets all the pixels before the next is read, so short rows stay in a flash controller's cache.
#include "tarn/backends/arm_dsp/matmul.h"

#if TARN_HAS_ARM_DSP
#include "tarn/backends/arm_dsp/assembly.h"
#include "tarn/backends/arm_dsp/sums.h"

namespace tarn::arm_dsp {
namespace {

// What the loop needs of a channel, besides its row. It reads this struct by offset.
struct Channel {
  int32_t bias;
  uint32_t first_weights;  // For the group that comes first in a pair of patches.
  Shrink shrink;
};
static_assert(sizeof(Channel) == 16);

constexpr int32_t kChannelsInBlock = 32;
constexpr int32_t kGroupsInRound = kSmallCode ? 2 : 8;

// The loop needs all 14 registers, which compilers won't grant, so it is a whole function in
// assembly. It copies this struct to its stack. The first round skips the groups that don't fill
// one, and the pointers that it reads through start that much earlier.
struct Frame {
  const Channel* channels;      // 0
  uintptr_t rows[2];            // 4, 8
  uintptr_t row_end;            // 12: of the first row's regular groups.
  int32_t skipped;              // 16: or -1 for no round. It becomes the address to enter at.
  int32_t patch_advance;        // 20: after the first group.
  uint8_t* out;                 // 24
  int32_t out_stride;           // 28
  int32_t addend;               // 32: as ToElement's.
  const uint8_t* patches_end;   // 36
  const uint8_t* patches;       // 40
  uint8_t* first_out;           // 44: the first pixel's, for these channels.
  int32_t two_rows;             // 48
  const Channel* channels_end;  // 52
};
static_assert(sizeof(Frame) == 56);

// r0 is the patches, r1 and r2 the rows, r8 and r9 the first pixel's sums, and r10 and r11 the
// second's. A group's inputs are in r3-r6, and its weights in r7 and r12. All its loads come
// together and leave their pointers alone, so that each but the first takes one cycle. With two of
// them wide, a group has 64 bytes of code.
// clang-format off
#define TARN_PRODUCTS(weights, first, second, second_so_far)                            \
  "sxtb16 lr, " weights "\n"                                                            \
  "smlad " second ", r4, lr, " second_so_far "\n smlad " first ", r3, lr, " first "\n"  \
  "sxtb16 lr, " weights ", ror #8\n"                                                    \
  "smlad " second ", r6, lr, " second "\n smlad " first ", r5, lr, " first "\n"
#define TARN_INPUTS                                                    \
  "ldr.n r3, [r0, #16 * .Lgroup]\n ldr.n r4, [r0, #16 * .Lgroup + 4]\n" \
  "ldr.n r5, [r0, #16 * .Lgroup + 8]\n ldr.n r6, [r0, #16 * .Lgroup + 12]\n"

#if TARN_SMALL_CODE
#define TARN_ROUND "2"
#else
#define TARN_ROUND "8"
#endif

// `finish` writes the sums at r1 and r2. `bytes` is the size of two outputs.
#define TARN_PAIR_LOOP(finish, bytes)                                              \
  __asm__ volatile(                                                                \
      "push {r4-r11, lr}\n"                                                        \
      "ldm r0, {r0-r12, lr}\n"                                                     \
      "push {r0-r12, lr}\n"                                                        \
      "adr.w r0, 2f\n add r0, r0, r4, lsl #6\n"                                    \
      "cmp r4, #0\n it lt\n adrlt.w r0, 3f\n"                                      \
      "adds r0, #1\n str r0, [sp, #16]\n"                                          \
      "mov r0, r10\n"                                                              \
      "1: .set .Lgroup, 0\n"  /* The next two pixels. */                           \
      "ldr lr, [sp]\n ldr r1, [sp, #4]\n ldr r2, [sp, #8]\n" TARN_INPUTS           \
      "ldr r8, [lr]\n ldr r7, [lr, #4]\n ldr r9, [lr, #16]\n ldr r12, [lr, #20]\n" \
      TARN_PRODUCTS("r7", "r8", "r10", "r8") TARN_PRODUCTS("r12", "r9", "r11", "r9") \
      "ldr r3, [sp, #20]\n ldr r4, [sp, #16]\n add r0, r3\n bx r4\n"               \
      ".balign 4\n"                                                                \
      "2: .rept " TARN_ROUND "\n"                                                  \
      TARN_INPUTS "ldr.w r7, [r1, #4 * .Lgroup]\n ldr.w r12, [r2, #4 * .Lgroup]\n" \
      TARN_PRODUCTS("r7", "r8", "r10", "r10") TARN_PRODUCTS("r12", "r9", "r11", "r11") \
      ".set .Lgroup, .Lgroup + 1\n"                                                \
      ".endr\n"                                                                    \
      "ldr r3, [sp, #12]\n"                                                        \
      "adds r0, #16 * " TARN_ROUND "\n adds r2, #4 * " TARN_ROUND "\n"             \
      "adds r1, #4 * " TARN_ROUND "\n cmp r1, r3\n bne 2b\n"                       \
      "3: ldr r1, [sp, #24]\n ldr r2, [sp, #28]\n ldr r12, [sp, #36]\n"            \
      finish                                                                       \
      "cmp r0, r12\n bne 1b\n"                                                     \
      "ldm sp, {r1-r4}\n"  /* The next two channels. */                            \
      "ldr r0, [sp, #40]\n ldr r5, [sp, #44]\n ldr r6, [sp, #48]\n ldr r7, [sp, #52]\n" \
      "adds r1, #32\n add r2, r6\n add r3, r6\n add r4, r6\n adds r5, #" bytes "\n" \
      "stm sp, {r1-r4}\n str r5, [sp, #24]\n str r5, [sp, #44]\n"                  \
      "cmp r1, r7\n bne 1b\n"                                                      \
      "add sp, #56\n"                                                              \
      "pop {r4-r11, pc}\n")

// From the first pixel's address in r1 and the stride in r2. It leaves the second's in r2.
#define TARN_NEXT_OUT "add lr, r1, r2, lsl #1\n add r2, r1\n str lr, [sp, #24]\n"

TARN_NAKED void write_sums(const Frame& /*frame*/) {
  TARN_PAIR_LOOP(TARN_NEXT_OUT "str r8, [r1]\n str r9, [r1, #4]\n str r10, [r2]\n str r11, [r2, #4]\n", "8");
}

TARN_NAKED void write_int8(const Frame& /*frame*/) {
  TARN_PAIR_LOOP(
      "ldr lr, [sp]\n ldr r3, [sp, #32]\n"
      "ldr r4, [lr, #8]\n ldr r5, [lr, #12]\n ldr r6, [lr, #24]\n ldr r7, [lr, #28]\n" TARN_NEXT_OUT
      TARN_TO_INT8("r8", "r4", "r5", "r3") TARN_TO_INT8("r10", "r4", "r5", "r3")
      TARN_TO_INT8("r9", "r6", "r7", "r3") TARN_TO_INT8("r11", "r6", "r7", "r3")
      "strb r8, [r1]\n strb r9, [r1, #1]\n strb r10, [r2]\n strb r11, [r2, #1]\n", "2");
}
// clang-format on

// Some channels of a product, over some of its depth: one group, and then regular ones.
class ChannelBlock {
 public:
  // The first group is -1 for the last of a row, which the patches have first.
  TARN_INLINE_FOR_SPEED void choose(const Matmul& m, int32_t first, int32_t count,
                                    int32_t first_group, int32_t regular_count) {
    const uint8_t* row = m.weights + first * m.weight_step;
    const int32_t rounds = (regular_count + kGroupsInRound - 1) / kGroupsInRound;
    const int32_t skipped = rounds * kGroupsInRound - regular_count;
    count_ = count;
    row_stride_ = m.weight_step;
    patch_offset_ = (first_group + 1) * kPairGroupBytes;
    pair_bytes_ = (1 + regular_count) * kPairGroupBytes;
    first_row_ = reinterpret_cast<uintptr_t>(row) + (first_group + 1 - skipped) * kGroupDepth;
    round_bytes_ = rounds * kGroupsInRound * kGroupDepth;
    frame_.skipped = rounds == 0 ? -1 : skipped;
    frame_.patch_advance = (1 - skipped) * kPairGroupBytes;
    frame_.addend = 2 * m.channels.zero_point + 1;
  }

  TARN_INLINE_FOR_SPEED void prepare_sums(const Matmul& m, int32_t first, int32_t first_group) {
    const uint8_t* row = m.weights + first * m.weight_step;
    for (int32_t i = 0; i < count_; ++i, row += m.weight_step) {
      channels_[i].bias = 0;
      channels_[i].first_weights =
          first_group < 0 ? last_group(row, m.depth) : load<uint32_t>(row, first_group);
    }
  }

  TARN_INLINE void prepare_outputs(const Matmul& m, int32_t first) {
    const Channels c = m.channels.from(first);
    const int32_t depth = m.depth;
    const int32_t row_stride = row_stride_;
    const uint8_t* row = m.weights + first * row_stride;
    const uint8_t* const biases =
        c.bias != nullptr ? c.bias : reinterpret_cast<const uint8_t*>(kNoBiases);
    const auto prepare = [&](auto multiplier_of, auto first_weights_of)
        __attribute__((always_inline)) {
      const int32_t count = count_;
      for (int32_t i = 0; i < count; ++i, row += row_stride) {
        channels_[i] = {load<int32_t>(biases, i), first_weights_of(row), Shrink(multiplier_of(i))};
      }
    };
    if (c.per_channel && depth >= kGroupDepth) {
      prepare(
          [&](int32_t i) {
            return Multiplier{load<int32_t>(c.multipliers, i), c.shifts[i]};
          },
          [&](const uint8_t* of) { return last_group(of, depth); });
    } else {
      prepare([&](int32_t i) { return c.multiplier(i); },
              [&](const uint8_t* of) { return last_group(of, depth); });
    }
  }

  // `count` channels from `first`, of pairs that lie one after another. One channel serves as both
  // of a pair, and so writes two outputs.
  TARN_INLINE_FOR_SPEED void run(void (*loop)(const Frame&), int32_t first, int32_t count,
                                 const uint8_t* patches, int32_t pairs, uint8_t* out,
                                 int32_t out_stride) {
    frame_.channels = channels_ + first;
    frame_.channels_end = frame_.channels + max(count, int32_t{2});
    frame_.rows[0] = first_row_ + first * row_stride_;
    frame_.rows[1] = frame_.rows[0] + (count == 1 ? 0 : row_stride_);
    frame_.row_end = frame_.rows[0] + round_bytes_;
    frame_.two_rows = 2 * row_stride_;
    frame_.patches = patches + patch_offset_;
    frame_.patches_end = frame_.patches + pairs * pair_bytes_;
    frame_.out = frame_.first_out = out;
    frame_.out_stride = out_stride;
    loop(frame_);
  }

  // The sums of one pair of pixels. An odd count writes one more.
  template <class Row>
  TARN_INLINE_FOR_SPEED void add_up(const uint8_t* pair, Row (&sums)[2]) {
    for (int32_t first = 0; first < count_;) {
      const int32_t count = max((count_ - first) & -2, int32_t{1});
      run(write_sums, first, count, pair, 1, reinterpret_cast<uint8_t*>(sums[0] + first),
          sizeof(Row));
      first += count;
    }
  }

 private:
  Frame frame_;
  int32_t count_;
  int32_t row_stride_;
  int32_t patch_offset_;
  int32_t pair_bytes_;
  uintptr_t first_row_;
  int32_t round_bytes_;
  Channel channels_[kChannelsInBlock];
};

// The usual case, in which the loop requantises too. An odd channel is done with the one before it.
TARN_NOINLINE void multiply_to_int8(const Matmul& m) {
  ChannelBlock block;
  for (int32_t done = 0; done < m.channel_count;) {
    const int32_t first = min(done, m.channel_count - 2);
    const int32_t count = min(m.channel_count - first, kChannelsInBlock) & -2;
    block.choose(m, first, count, -1, regular_groups(m.depth));
    block.prepare_outputs(m, first);
    block.run(write_int8, 0, count, m.patches, m.pixels / 2, m.out + first, m.out_step);
    done = first + count;
  }
  if (!is_whole_range<int8_t>(m.channels.limits)) {
    clamp_outputs<int8_t>({nullptr, m.out, 1, m.pixels & -2, m.channel_count, 0, 0, 0, m.out_step},
                          m.channels.limits);
  }
}

template <class T>
TARN_NOINLINE void multiply_through_sums(const Matmul& m) {
  ChannelBlock block;
  Sums<T> sums(m.channels, m.raw_sums);
  for (int32_t first = 0; first < m.channel_count; first += kChannelsInBlock) {
    const int32_t count = min(m.channel_count - first, kChannelsInBlock);
    block.choose(m, first, count, -1, regular_groups(m.depth));
    block.prepare_sums(m, first, -1);
    sums.choose_channels(first, count);
    for (int32_t pixel = 0; pixel + 2 <= m.pixels; pixel += 2) {
      block.add_up(m.patches + pixel * m.patch_step, sums.of_pixel);
      sums.template write<2>(m.out + pixel * m.out_step, m.out_step);
    }
  }
}

// Sums of int16 that need 64 bits go in pieces of the depth, each of which fits 32.
TARN_NOINLINE void multiply_in_pieces(const Matmul& m) {
  constexpr int32_t kChannels = 16;
  constexpr int32_t kGroups = kMaxInt16Depth / kGroupDepth;
  const int32_t regular = regular_groups(m.depth);
  ChannelBlock block;
  int32_t piece[2][kChannels];
  for (int32_t pixel = 0; pixel + 2 <= m.pixels; pixel += 2) {
    for (int32_t first = 0; first < m.channel_count; first += kChannels) {
      const int32_t count = min(m.channel_count - first, kChannels);
      int64_t sums[2][kChannels] = {};
      for (int32_t group = -1; group < regular; group += kGroups) {
        block.choose(m, first, count, group, min(regular - group, kGroups) - 1);
        block.prepare_sums(m, first, group);
        block.add_up(m.patches + pixel * m.patch_step, piece);
        for (int32_t i = 0; i < 2 * count; ++i) sums[i & 1][i >> 1] += piece[i & 1][i >> 1];
      }
      for (int32_t i = 0; i < 2 * count; ++i) {
        portable::store_products<int16_t>(m.channels, m.raw_sums,
                                          m.out + (pixel + (i & 1)) * m.out_step, first + (i >> 1),
                                          sums[i & 1][i >> 1]);
      }
    }
  }
}

Matmul last_pixel_of(Matmul m) {
  m.patches += (m.pixels - 1) * m.patch_step;
  m.out += (m.pixels - 1) * m.out_step;
  m.pixels = 1;
  return m;
}

}  // namespace

template <class T>
void multiply_pairs(const Matmul& m) {
  if (m.pixels >= 2) {
    const bool is_usual = m.channels.shrinks && !m.raw_sums && m.channel_count >= 2;
    if (!kSmallCode && kSame<T, int8_t> && is_usual) {
      multiply_to_int8(m);
    } else {
      multiply_through_sums<T>(m);
    }
  }
  if (m.pixels % 2 != 0) multiply_singly<T, kWidensLonePixel<int8_t>>(last_pixel_of(m));
}

template void multiply_pairs<int8_t>(const Matmul&);
template void multiply_pairs<int16_t>(const Matmul&);

void multiply_int16(const Matmul& m) {
  if (m.pixels >= 2) m.channels.wide ? multiply_in_pieces(m) : multiply_through_sums<int16_t>(m);
  if (m.pixels % 2 == 0) return;
  constexpr auto kNarrow = multiply_singly<int16_t, true>;
  m.channels.wide ? portable::multiply_wide(last_pixel_of(m), kNarrow) : kNarrow(last_pixel_of(m));
}

void multiply_int16_by_int16(const Matmul& m) {
  portable::multiply_row_pairs(m, [](const uint8_t* row, const uint8_t* a, const uint8_t* b,
                                     int32_t depth, int64_t(&sums)[2]) {
    const auto add_two = [&](int32_t i) __attribute__((always_inline)) {
      const uint32_t words[] = {load<uint32_t>(row, i), load<uint32_t>(a, i), load<uint32_t>(b, i)};
      sums[0] = add_both_products_wide(sums[0], words[0], words[1]);
      sums[1] = add_both_products_wide(sums[1], words[0], words[2]);
    };
    for (const uint8_t* const end = a + 2 * (depth & -8); a != end; row += 16, a += 16, b += 16) {
      TARN_UNROLL for (int32_t i = 0; i < 4; ++i) add_two(i);
    }
    TARN_ROLLED for (int32_t left = (depth & 7) >> 1; left != 0; --left, row += 4, a += 4, b += 4)
        add_two(0);
    if (depth % 2 == 0) return;
    sums[0] += int64_t{load<int16_t>(row)} * load<int16_t>(a);
    sums[1] += int64_t{load<int16_t>(row)} * load<int16_t>(b);
  });
}

}  // namespace tarn::arm_dsp
#endif  // TARN_HAS_ARM_DSP
