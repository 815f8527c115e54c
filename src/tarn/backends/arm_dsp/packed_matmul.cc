#include "tarn/backends/arm_dsp/packed_matmul.h"

#include "tarn/backends/arm_dsp/detect.h"
#include "tarn/backends/arm_dsp/patches.h"
#include "tarn/backends/portable/weighted.h"

#if TARN_HAS_ARM_DSP
#include "tarn/backends/arm_dsp/assembly.h"
#include "tarn/backends/arm_dsp/sums.h"
#endif

namespace tarn::arm_dsp {

template <bool kRectifies>
void pack_panel(const Matmul& from, uint8_t* panel) {
  const auto weight = [&](int32_t channel, int32_t k) -> int32_t {
    const bool exists = channel < from.channel_count && k < from.depth;
    return exists ? load<int8_t>(from.weights + channel * from.weight_step, k) : 0;
  };
  const int32_t regular = regular_groups(from.depth);
  for (int32_t place = 0; place <= regular; ++place, panel += kPairGroupBytes) {
    const int32_t group = place == 0 ? regular : place - 1;
    for (int32_t half = 0; half < 8; ++half) {
      const int32_t k = kGroupDepth * group + 2 * (half & 1) + (half >> 2);
      const int32_t low = half & 2;
      store(panel, half, static_cast<int16_t>(256 * weight(low + 1, k) + weight(low, k)));
    }
  }
  for (int32_t channel = 0; channel < kPanelChannels; ++channel) {
    const int32_t source = min(channel, from.channel_count - 1);
    const Multiplier m = from.channels.multiplier(source);
    const auto bias = static_cast<uint32_t>(portable::bias_of<int32_t>(from.channels, source));
    store(panel, 3 * channel, bias << (kRectifies ? 1 : 0));
    // Without kRectifies, these two are Shrink's.
    store(panel, 3 * channel + 1, static_cast<uint32_t>(m.value) << (kRectifies ? 0 : 1));
    store(panel, 3 * channel + 2, ~m.shift);
  }
}

template void pack_panel<false>(const Matmul&, uint8_t*);
template void pack_panel<true>(const Matmul&, uint8_t*);

#if TARN_HAS_ARM_DSP
namespace {

// With these, all of a loop's code fits a flash controller's cache of 1 KiB.
template <bool kRectifies>
constexpr int32_t kPairGroupsInRound = kRectifies ? 6 : 5;
constexpr int32_t kLoneGroupsInRound = 8;

// The loops copy this struct to their stacks. As in matmul.cc, the first round skips some groups.
struct Frame {
  const uint8_t* panel;        // 0
  const uint8_t* weights_end;  // 4
  uint8_t* first_out;          // 8: the first pixel's, for this panel.
  uint8_t* out;                // 12
  int32_t skipped;             // 16: or -1 for no round. It becomes the address to enter at.
  int32_t advance;             // 20: of both pointers, after the first group.
  int32_t out_stride;          // 24
  int32_t addend;              // 28: as ToElement's.
  const uint8_t* patches_end;  // 32: for a lone pixel, its last group.
  uintptr_t patches;           // 36: for a lone pixel, less the groups that are skipped.
  int32_t panel_stride;        // 40
  const uint8_t* panels_end;   // 44
};
static_assert(sizeof(Frame) == 48);

// For pairs, r0 is the patches and r1 the panel. Half a group's inputs are in r2 and r3, and its
// weights in r4 and r5. The sums, for the first pixel and the second, are r6 and r7 for channel 0,
// r8 and r9 for 1, r10 and r11 for 2, and r12 and lr for 3. A group has 96 bytes of code.
// clang-format off
#define TARN_HALF_GROUP(multiply)                                              \
  "ldr.n r2, [r0, #.Loffset]\n ldr.n r3, [r0, #.Loffset + 4]\n"                \
  "ldr.n r4, [r1, #.Loffset]\n ldr.n r5, [r1, #.Loffset + 4]\n"                \
  multiply("r8", "r2", "r4") multiply("r9", "r3", "r4")                        \
  multiply("r12", "r2", "r5") multiply("lr", "r3", "r5")                       \
  "sxtb16 r4, r4\n sxtb16 r5, r5\n"                                            \
  multiply("r6", "r2", "r4") multiply("r7", "r3", "r4")                        \
  multiply("r10", "r2", "r5") multiply("r11", "r3", "r5")                      \
  ".set .Loffset, .Loffset + 8\n"
// From the sums of a channel, whose stage is `offset` after r1, to its outputs. Those of a high
// channel are 256 times too large. r5 is the addend.
#define TARN_FINISH(offset, high, ...)                                                           \
  "ldr r2, [r1, #" offset "]\n ldr r3, [r1, #" offset " + 4]\n ldr r4, [r1, #" offset " + 8]\n"  \
  ".irp x, " #__VA_ARGS__ "\n"                                                                   \
  ".if " high "\n add \\x, r2, \\x, asr #8 - .Lrectifies\n"                                      \
  ".else\n add \\x, r2, \\x, lsl #.Lrectifies\n .endif\n .endr\n"                                \
  ".if .Lrectifies\n lsl r2, r5, r4\n .endif\n"                                                  \
  ".irp x, " #__VA_ARGS__ "\n"                                                                   \
  ".if .Lrectifies\n" TARN_TO_RECTIFIED_INT8("\\x", "r3", "r4", "r2")                            \
  ".else\n" TARN_TO_INT8("\\x", "r3", "r4", "r5") ".endif\n .endr\n"

// Copies the frame, and finds where the first round starts in the loop at the label 2.
#define TARN_PROLOGUE(rectifies, group_bytes)                   \
  ".set .Lrectifies, " rectifies "\n"                           \
  "push {r4-r11, lr}\n"                                         \
  "ldm r0, {r0-r11}\n"                                          \
  "push {r0-r11}\n"                                             \
  "adr.w r0, 2f\n movs r1, #" group_bytes "\n mla r0, r4, r1, r0\n" \
  "cmp r4, #0\n it lt\n adrlt.w r0, 3f\n"                       \
  "adds r0, #1\n str r0, [sp, #16]\n"

#define TARN_PAIRS(rectifies)                                                       \
  __asm__ volatile(                                                                 \
      TARN_PROLOGUE(rectifies, "96")                                                \
      "mov r0, r9\n ldr r1, [sp]\n"                                                                \
      "1: .set .Loffset, 0\n"  /* The next two pixels. */                           \
      TARN_HALF_GROUP(TARN_START) TARN_HALF_GROUP(TARN_ADD)                         \
      "ldr r2, [sp, #20]\n ldr r3, [sp, #16]\n add r0, r2\n add r1, r2\n bx r3\n"   \
      ".balign 4\n"                                                                 \
      "2: .set .Loffset, 0\n"                                                       \
      ".rept 10 + 2 * .Lrectifies\n" TARN_HALF_GROUP(TARN_ADD) ".endr\n"                              \
      "ldr r2, [sp, #4]\n adds r0, #.Loffset\n adds r1, #.Loffset\n cmp r1, r2\n bne 2b\n"      \
      "3: sub r8, r6\n sub r9, r7\n sub r12, r10\n sub lr, r11\n"                   \
      "ldr r5, [sp, #28]\n"                                                         \
      TARN_FINISH("0", "0", r6, r7) TARN_FINISH("12", "1", r8, r9)                  \
      TARN_FINISH("24", "0", r10, r11) TARN_FINISH("36", "1", r12, lr)              \
      "ldr r5, [sp, #12]\n ldr r2, [sp, #24]\n ldr r3, [sp, #32]\n ldr r1, [sp]\n"                 \
      "adds r4, r5, r2\n add r2, r4\n str r2, [sp, #12]\n"                          \
      "strb r6, [r5]\n strb r8, [r5, #1]\n strb r10, [r5, #2]\n strb r12, [r5, #3]\n" \
      "strb r7, [r4]\n strb r9, [r4, #1]\n strb r11, [r4, #2]\n strb lr, [r4, #3]\n"  \
      "cmp r0, r3\n bne 1b\n"                                                       \
      "ldr r2, [sp, #4]\n ldr r3, [sp, #8]\n"  /* The next panel. */ \
      "ldr r0, [sp, #36]\n ldr r4, [sp, #40]\n ldr r5, [sp, #44]\n"                 \
      "add r1, r4\n add r2, r4\n adds r3, #4\n"                                     \
      "str r1, [sp]\n str r2, [sp, #4]\n str r3, [sp, #8]\n str r3, [sp, #12]\n"    \
      "cmp r1, r5\n bne 1b\n"                                                       \
      "add sp, #48\n"                                                               \
      "pop {r4-r11, pc}\n")

// For a lone pixel, r0 is the patch and r1 the panel. A group's inputs are in r2 and r3, and its
// weights in r4-r7. The sums are r8-r11, r12 is where the weights end, and lr the outputs. A group
// has 60 bytes of code.
#define TARN_LONE_GROUP(first)                                                      \
  "ldr.n r2, [r0, #.Loffset]\n ldr.n r3, [r0, #.Loffset + 4]\n"                     \
  "ldr.n r4, [r1, #2 * .Loffset]\n ldr.n r5, [r1, #2 * .Loffset + 4]\n"             \
  "ldr.n r6, [r1, #2 * .Loffset + 8]\n ldr.n r7, [r1, #2 * .Loffset + 12]\n"        \
  first("r9", "r2", "r4") first("r11", "r2", "r5")                                  \
  TARN_ADD("r9", "r3", "r6") TARN_ADD("r11", "r3", "r7")                            \
  "sxtb16 r4, r4\n sxtb16 r5, r5\n sxtb16 r6, r6\n sxtb16 r7, r7\n"                 \
  first("r8", "r2", "r4") first("r10", "r2", "r5")                                  \
  TARN_ADD("r8", "r3", "r6") TARN_ADD("r10", "r3", "r7")                            \
  ".set .Loffset, .Loffset + 8\n"

#define TARN_LONE_PIXEL(rectifies)                                                  \
  __asm__ volatile(                                                                 \
      TARN_PROLOGUE(rectifies, "60")                                                \
      "ldr r1, [sp]\n ldr r12, [sp, #4]\n ldr lr, [sp, #12]\n ldr r0, [sp, #32]\n"  \
      "1: .set .Loffset, 0\n"  /* The next panel. */                                \
      TARN_LONE_GROUP(TARN_START)                                                   \
      "ldr r0, [sp, #36]\n ldr r2, [sp, #20]\n ldr r3, [sp, #16]\n add r1, r2\n bx r3\n" \
      ".balign 4\n"                                                                 \
      "2: .set .Loffset, 0\n"                                                       \
      ".rept 8\n" TARN_LONE_GROUP(TARN_ADD) ".endr\n"                               \
      "adds r0, #64\n adds r1, #128\n cmp r1, r12\n bne 2b\n"                       \
      "3: sub r9, r8\n sub r11, r10\n"                                              \
      "ldr r0, [sp, #32]\n ldr r5, [sp, #28]\n ldr r6, [sp, #40]\n ldr r7, [sp, #44]\n" \
      TARN_FINISH("0", "0", r8) TARN_FINISH("12", "1", r9)                          \
      TARN_FINISH("24", "0", r10) TARN_FINISH("36", "1", r11)                       \
      "strb r8, [lr]\n strb r9, [lr, #1]\n strb r10, [lr, #2]\n strb r11, [lr, #3]\n" \
      "adds r1, #48\n add r12, r6\n add lr, #4\n cmp r1, r7\n bne 1b\n"             \
      "add sp, #48\n"                                                               \
      "pop {r4-r11, pc}\n")

#define TARN_FUNCTION(name) \
  TARN_NAKED void name(const Frame& /*frame*/)

TARN_FUNCTION(multiply_pairs) { TARN_PAIRS("0"); }
TARN_FUNCTION(multiply_rectified_pairs) { TARN_PAIRS("1"); }
TARN_FUNCTION(multiply_lone_pixel) { TARN_LONE_PIXEL("0"); }
TARN_FUNCTION(multiply_rectified_lone_pixel) { TARN_LONE_PIXEL("1"); }
// clang-format on

struct Loops {
  void (*pairs)(const Frame&);
  void (*lone_pixel)(const Frame&);
  int32_t pair_groups_in_round;
};

class Panels {
 public:
  TARN_INLINE Panels(const Matmul& m, const Loops& loops)
      : m_(m), loops_(loops), regular_(regular_groups(m.depth)) {
    frame_.addend = 2 * m.channels.zero_point + 1;
    frame_.panel_stride = m.weight_step;
    pairs_skip_ = skipped_of(loops.pair_groups_in_round);
  }

  // Whole panels, for `pixels` from the one at `patches`.
  TARN_INLINE void multiply(const uint8_t* panels, int32_t count, const uint8_t* patches,
                            int32_t pixels, uint8_t* out, int32_t out_stride) {
    frame_.panel = panels;
    frame_.weights_end = panels + (regular_ + 1) * kPairGroupBytes;
    frame_.panels_end = panels + count * m_.weight_step;
    const uint8_t* const unpaired = patches + (pixels & -2) * m_.patch_step;
    if (pixels >= 2) {
      skip(pairs_skip_);
      frame_.out = frame_.first_out = out;
      frame_.out_stride = out_stride;
      frame_.patches = reinterpret_cast<uintptr_t>(patches);
      frame_.patches_end = unpaired;
      loops_.pairs(frame_);
    }
    if (pixels % 2 != 0) {
      constexpr int32_t kGroupBytes = kPairGroupBytes / 2;
      const int32_t skipped = skipped_of(kLoneGroupsInRound);
      skip(skipped);
      frame_.out = out + (pixels - 1) * out_stride;
      frame_.patches = reinterpret_cast<uintptr_t>(unpaired) - skipped * kGroupBytes;
      frame_.patches_end = unpaired + regular_ * kGroupBytes;
      loops_.lone_pixel(frame_);
    }
  }

  // `count` channels of one panel, from its channel `first`.
  TARN_NOINLINE void multiply_part(const uint8_t* panel, int32_t first, int32_t count,
                                   uint8_t* out) {
    constexpr int32_t kPixels = 16;
    uint8_t whole[kPixels][kPanelChannels];
    for (int32_t pixel = 0; pixel < m_.pixels; pixel += kPixels) {
      const int32_t pixels = min(m_.pixels - pixel, kPixels);
      multiply(panel, 1, m_.patches + pixel * m_.patch_step, pixels, whole[0], kPanelChannels);
      for (int32_t i = 0; i < pixels; ++i, out += m_.out_step) {
        for (int32_t c = 0; c < count; ++c) out[c] = whole[i][first + c];
      }
    }
  }

 private:
  // How many groups the first round skips.
  TARN_INLINE int32_t skipped_of(int32_t groups_in_round) const {
    return round_up(regular_, groups_in_round) - regular_;
  }

  TARN_INLINE void skip(int32_t groups) {
    frame_.skipped = regular_ == 0 ? -1 : groups;
    frame_.advance = (1 - groups) * kPairGroupBytes;
  }

  const Matmul& m_;
  const Loops& loops_;
  int32_t regular_;
  int32_t pairs_skip_;
  Frame frame_;
};

// Flash has wait states, and its cache only about this much. A panel that is larger, and is read
// for many pairs of pixels, is worth copying to the stack.
constexpr int32_t kCachedPanelBytes = 240;
constexpr int32_t kMaxCopiedPanelBytes = 640;
constexpr int32_t kMinPixelsToCopy = 12;

// Panels are aligned, and a multiple of 16 bytes.
TARN_INLINE void copy_panel(const uint8_t* from, int32_t bytes, uint32_t* to) {
#ifdef __OPTIMIZE__
  const uint8_t* const end = from + bytes;
  __asm__ volatile(
      "sub r2, %[end], %[from]\n tst r2, #16\n"
      "itt ne\n ldmne %[from]!, {r2-r5}\n stmne %[to]!, {r2-r5}\n"
      "sub r2, %[end], %[from]\n tst r2, #32\n bne 2f\n"
      "1: ldm %[from]!, {r2-r6, r8, r10, r12}\n stm %[to]!, {r2-r6, r8, r10, r12}\n"
      "2: ldm %[from]!, {r2-r6, r8, r10, r12}\n stm %[to]!, {r2-r6, r8, r10, r12}\n"
      "cmp %[from], %[end]\n bne 1b"
      : [from] "+&r"(from), [to] "+&r"(to)
      : [end] "r"(end)
      : "r2", "r3", "r4", "r5", "r6", "r8", "r10", "r12", "cc", "memory");
#else
  memcpy(to, from, bytes);  // Unoptimised code has too few registers to spare.
#endif
}

TARN_NOINLINE void multiply_with(const Loops& loops, const Matmul& m) {
  Panels panels(m, loops);
  const uint8_t* panel = m.weights;
  int32_t done = 0;
  if (m.skip != 0) {
    done = min(kPanelChannels - m.skip, m.channel_count);
    panels.multiply_part(panel, m.skip, done, m.out);
    panel += m.weight_step;
  }
  const int32_t bytes = m.weight_step;
  const bool copies =
      m.pixels >= kMinPixelsToCopy && bytes > kCachedPanelBytes && bytes <= kMaxCopiedPanelBytes;
  while (m.channel_count - done >= kPanelChannels) {
    uint32_t copy[kMaxCopiedPanelBytes / 4];
    const int32_t count = copies ? 1 : (m.channel_count - done) / kPanelChannels;
    if (copies) copy_panel(panel, bytes, copy);
    panels.multiply(copies ? reinterpret_cast<const uint8_t*>(copy) : panel, count, m.patches,
                    m.pixels, m.out + done, m.out_step);
    panel += count * bytes;
    done += count * kPanelChannels;
  }
  if (done < m.channel_count) panels.multiply_part(panel, 0, m.channel_count - done, m.out + done);
  if (!is_whole_range<int8_t>(m.channels.limits)) {
    clamp_outputs<int8_t>({nullptr, m.out, 1, m.pixels, m.channel_count, 0, 0, 0, m.out_step},
                          m.channels.limits);
  }
}

}  // namespace

template <bool kRectifies>
void multiply_packed(const Matmul& m) {
  static constexpr Loops kLoops{kRectifies ? multiply_rectified_pairs : multiply_pairs,
                                kRectifies ? multiply_rectified_lone_pixel : multiply_lone_pixel,
                                kPairGroupsInRound<kRectifies>};
  multiply_with(kLoops, m);
}

template void multiply_packed<false>(const Matmul&);
template void multiply_packed<true>(const Matmul&);

#endif  // TARN_HAS_ARM_DSP

}  // namespace tarn::arm_dsp
