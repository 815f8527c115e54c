#include "tarn/backends/arm_dsp/packed_matmul.h"

#include "tarn/backends/arm_dsp/detect.h"
#include "tarn/backends/arm_dsp/patches.h"
#include "tarn/backends/portable/weighted.h"

#if TARN_HAS_ARM_DSP
#include "tarn/backends/arm_dsp/sums.h"
#endif

namespace tarn::arm_dsp {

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
    store(panel, 3 * channel, portable::bias_of<int32_t>(from.channels, source));
    // These two are Shrink's.
    store(panel, 3 * channel + 1, static_cast<uint32_t>(m.value) << 1);
    store(panel, 3 * channel + 2, ~m.shift);
  }
}

#if TARN_HAS_ARM_DSP
namespace {

// With five, all the loop's code fits a flash controller's cache of 1 KiB.
constexpr int32_t kGroupsInRound = 5;

// The loop copies this struct to its stack. As in matmul.cc, the first round skips some groups.
struct Frame {
  const uint8_t* panel;        // 0
  const uint8_t* weights_end;  // 4
  uint8_t* first_out;          // 8: the first pixel's, for this panel.
  uint8_t* out;                // 12
  int32_t skipped;             // 16: or -1 for no round. It becomes the address to enter at.
  int32_t advance;             // 20: of both pointers, after the first group.
  int32_t out_stride;          // 24
  int32_t addend;              // 28: as ToElement's.
  const uint8_t* patches_end;  // 32
  const uint8_t* patches;      // 36
  int32_t panel_stride;        // 40
  const uint8_t* panels_end;   // 44
};
static_assert(sizeof(Frame) == 48);

// r0 is the patches and r1 the panel. Half a group's inputs are in r2 and r3, and its weights in r4
// and r5. The sums, for the first pixel and the second, are r6 and r7 for channel 0, r8 and r9 for
// 1, r10 and r11 for 2, and r12 and lr for 3. A group has 96 bytes of code.
// clang-format off
#define TARN_START(sum, inputs, weights) "smuad " sum ", " inputs ", " weights "\n"
#define TARN_ADD(sum, inputs, weights) "smlad " sum ", " inputs ", " weights ", " sum "\n"
#define TARN_HALF_GROUP(multiply)                                              \
  "ldr.n r2, [r0, #.Loffset]\n ldr.n r3, [r0, #.Loffset + 4]\n"                \
  "ldr.n r4, [r1, #.Loffset]\n ldr.n r5, [r1, #.Loffset + 4]\n"                \
  multiply("r8", "r2", "r4") multiply("r9", "r3", "r4")                        \
  multiply("r12", "r2", "r5") multiply("lr", "r3", "r5")                       \
  "sxtb16 r4, r4\n sxtb16 r5, r5\n"                                            \
  multiply("r6", "r2", "r4") multiply("r7", "r3", "r4")                        \
  multiply("r10", "r2", "r5") multiply("r11", "r3", "r5")                      \
  ".set .Loffset, .Loffset + 8\n"
#define TARN_FINISH(offset, first, second, shift)                                              \
  "ldr r2, [r1, #" offset "]\n ldr r3, [r1, #" offset " + 4]\n ldr r4, [r1, #" offset " + 8]\n" \
  "add " first ", r2, " first shift "\n add " second ", r2, " second shift "\n"                \
  TARN_TO_INT8(first, "r3", "r4", "r5") TARN_TO_INT8(second, "r3", "r4", "r5")

__attribute__((naked, noinline, aligned(4))) void multiply_pairs(const Frame& /*frame*/) {
  __asm__ volatile(
      "push {r4-r11, lr}\n"
      "ldm r0, {r0-r11}\n"
      "push {r0-r11}\n"
      "adr.w r0, 2f\n movs r1, #96\n mla r0, r4, r1, r0\n"
      "cmp r4, #0\n it lt\n adrlt.w r0, 3f\n"
      "adds r0, #1\n str r0, [sp, #16]\n"
      "mov r0, r9\n"
      "1: .set .Loffset, 0\n"  // The next two pixels.
      "ldr r1, [sp]\n"
      TARN_HALF_GROUP(TARN_START) TARN_HALF_GROUP(TARN_ADD)
      "ldr r2, [sp, #20]\n ldr r3, [sp, #16]\n add r0, r2\n add r1, r2\n bx r3\n"
      ".balign 4\n"
      "2: .set .Loffset, 0\n"
      ".rept 10\n" TARN_HALF_GROUP(TARN_ADD) ".endr\n"
      "ldr r2, [sp, #4]\n adds r0, #80\n adds r1, #80\n cmp r1, r2\n bne 2b\n"
      "3: sub r8, r6\n sub r9, r7\n sub r12, r10\n sub lr, r11\n"
      "ldr r5, [sp, #28]\n"
      TARN_FINISH("0", "r6", "r7", "") TARN_FINISH("12", "r8", "r9", ", asr #8")
      TARN_FINISH("24", "r10", "r11", "") TARN_FINISH("36", "r12", "lr", ", asr #8")
      "ldr r1, [sp, #12]\n ldr r2, [sp, #24]\n ldr r3, [sp, #32]\n"
      "adds r4, r1, r2\n add r2, r4\n str r2, [sp, #12]\n"
      "strb r6, [r1]\n strb r8, [r1, #1]\n strb r10, [r1, #2]\n strb r12, [r1, #3]\n"
      "strb r7, [r4]\n strb r9, [r4, #1]\n strb r11, [r4, #2]\n strb lr, [r4, #3]\n"
      "cmp r0, r3\n bne 1b\n"
      "ldr r1, [sp]\n ldr r2, [sp, #4]\n ldr r3, [sp, #8]\n"  // The next panel.
      "ldr r0, [sp, #36]\n ldr r4, [sp, #40]\n ldr r5, [sp, #44]\n"
      "add r1, r4\n add r2, r4\n adds r3, #4\n"
      "str r1, [sp]\n str r2, [sp, #4]\n str r3, [sp, #8]\n str r3, [sp, #12]\n"
      "cmp r1, r5\n bne 1b\n"
      "add sp, #48\n"
      "pop {r4-r11, pc}\n");
}
// clang-format on

// One group of a lone pixel, with all its loads together.
template <int32_t kGroup>
TARN_INLINE void add_group(const uint8_t* patch, const uint8_t* panel, int32_t (&sums)[4]) {
  uint32_t x[2];
  uint32_t w[4];
  __asm__(
      "ldr %0, [%6, #%c8]\n ldr %1, [%6, #%c8 + 4]\n"
      "ldr %2, [%7, #%c9]\n ldr %3, [%7, #%c9 + 4]\n ldr %4, [%7, #%c9 + 8]\n ldr %5, [%7, #%c9 + "
      "12]"
      : "=&r"(x[0]), "=&r"(x[1]), "=&r"(w[0]), "=&r"(w[1]), "=&r"(w[2]), "=&r"(w[3])
      : "r"(patch), "r"(panel), "i"(8 * kGroup), "i"(16 * kGroup)
      : "memory");
  TARN_UNROLL for (int32_t i = 0; i < 4; ++i) {
    int32_t* const pair = sums + 2 * (i & 1);
    pair[1] = add_both_products(pair[1], x[i >> 1], w[i]);
    pair[0] = add_both_products(pair[0], x[i >> 1], even_int8(w[i]));
  }
}

TARN_NOINLINE void add_up_lone_pixel(const uint8_t* patch, const uint8_t* panel, int32_t regular,
                                     int32_t (&result)[4]) {
  int32_t sums[4] = {};
  add_group<0>(patch + 8 * regular, panel, sums);
  panel += kPairGroupBytes;
  // Unrolled further, this and its caller would outgrow a flash cache of 1 KiB.
  TARN_ROLLED for (const uint8_t* const end = patch + 8 * (regular & -4); patch != end;
                   patch += 32, panel += 64) {
    add_group<0>(patch, panel, sums);
    add_group<1>(patch, panel, sums);
    add_group<2>(patch, panel, sums);
    add_group<3>(patch, panel, sums);
  }
  if ((regular & 3) > 0) add_group<0>(patch, panel, sums);
  if ((regular & 3) > 1) add_group<1>(patch, panel, sums);
  if ((regular & 3) > 2) add_group<2>(patch, panel, sums);
  TARN_UNROLL for (int32_t i = 0; i < 4; ++i) result[i] = sums[i];
}

class Panels {
 public:
  TARN_INLINE explicit Panels(const Matmul& m) : m_(m), regular_(regular_groups(m.depth)) {
    const int32_t skipped = (kGroupsInRound - regular_ % kGroupsInRound) % kGroupsInRound;
    frame_.skipped = regular_ == 0 ? -1 : skipped;
    frame_.advance = (1 - skipped) * kPairGroupBytes;
    frame_.addend = 2 * m.channels.zero_point + 1;
    frame_.panel_stride = m.weight_step;
  }

  // Whole panels, for `pixels` from the one at `patches`.
  TARN_INLINE void multiply(const uint8_t* panels, int32_t count, const uint8_t* patches,
                            int32_t pixels, uint8_t* out, int32_t out_stride) {
    if (pixels >= 2) {
      frame_.panel = panels;
      frame_.weights_end = panels + weight_bytes();
      frame_.panels_end = panels + count * m_.weight_step;
      frame_.out = frame_.first_out = out;
      frame_.out_stride = out_stride;
      frame_.patches = patches;
      frame_.patches_end = patches + (pixels & -2) * m_.patch_step;
      multiply_pairs(frame_);
    }
    if (pixels % 2 != 0) {
      multiply_lone_pixel(panels, count, patches + (pixels - 1) * m_.patch_step,
                          out + (pixels - 1) * out_stride);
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
  int32_t weight_bytes() const { return (regular_ + 1) * kPairGroupBytes; }

  TARN_NOINLINE void multiply_lone_pixel(const uint8_t* panel, int32_t count, const uint8_t* patch,
                                         uint8_t* out) const {
    const int32_t addend = frame_.addend;
    for (; count != 0; --count, panel += frame_.panel_stride, out += kPanelChannels) {
      int32_t sums[4];
      add_up_lone_pixel(patch, panel, regular_, sums);
      const uint8_t* const stage = panel + weight_bytes();
      TARN_UNROLL for (int32_t c = 0; c < kPanelChannels; ++c) {
        const int32_t sum = c % 2 == 0 ? sums[c] : wrapping_add(sums[c], -sums[c & 2]) >> 8;
        Shrink shrink;
        shrink.doubled = load<uint32_t>(stage, 3 * c + 1);
        shrink.bits = load<int32_t>(stage, 3 * c + 2);
        const int32_t twice = shrink.twice(wrapping_add(sum, load<int32_t>(stage, 3 * c)));
        out[c] = static_cast<uint8_t>(saturated_half<int8_t>(twice, addend));
      }
    }
  }

  const Matmul& m_;
  int32_t regular_;
  Frame frame_;
};

// Flash has wait states, and its cache only about this much. A panel that is larger, and is read
// for many pairs of pixels, is worth copying to the stack.
constexpr int32_t kCachedPanelBytes = 240;
constexpr int32_t kMaxCopiedPanelBytes = 640;
constexpr int32_t kFewestPixelsToCopy = 12;

// Panels are aligned, and a multiple of 16 bytes.
TARN_INLINE void copy_panel(const uint8_t* from, int32_t bytes, uint32_t* to) {
  const uint8_t* const end = from + bytes;
  __asm__ volatile(
      "sub r2, %[end], %[from]\n tst r2, #16\n"
      "itt ne\n ldmne %[from]!, {r2-r5}\n stmne %[to]!, {r2-r5}\n"
      "1: .rept 2\n ldm %[from]!, {r2-r5}\n stm %[to]!, {r2-r5}\n .endr\n"
      "cmp %[from], %[end]\n bne 1b"
      : [from] "+&r"(from), [to] "+&r"(to)
      : [end] "r"(end)
      : "r2", "r3", "r4", "r5", "cc", "memory");
}

}  // namespace

void multiply_packed(const Matmul& m) {
  Panels panels(m);
  const uint8_t* panel = m.weights;
  int32_t done = 0;
  if (m.skip != 0) {
    done = min(kPanelChannels - m.skip, m.channel_count);
    panels.multiply_part(panel, m.skip, done, m.out);
    panel += m.weight_step;
  }
  const int32_t bytes = m.weight_step;
  const bool copies =
      m.pixels >= kFewestPixelsToCopy && bytes > kCachedPanelBytes && bytes <= kMaxCopiedPanelBytes;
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

#endif  // TARN_HAS_ARM_DSP

}  // namespace tarn::arm_dsp
