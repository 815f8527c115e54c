#include "tarn/backends/helium/matmul.h"

#include "tarn/backends/portable/matmul.h"

#if TARN_HAS_HELIUM
#include "tarn/backends/helium/four_rows.h"
#include "tarn/backends/helium/lone_pixel.h"
#include "tarn/backends/helium/output_stage.h"
#include "tarn/backends/helium/pixel_triples.h"

namespace tarn::helium {
namespace {

// A loop over four rows of weights, which predicates its own tail. GCC can't be brought to do that.
// `each` adds something of a row's vector, which is in w, to the register that it is given.
// clang-format off
#define TARN_ROW_LOOP(bits, first, load, stride, each, ...)                                  \
  const uint8_t* w0 = weights.rows[0];                                                     \
  const uint8_t* w1 = weights.rows[1];                                                     \
  const uint8_t* w2 = weights.rows[2];                                                     \
  const uint8_t* w3 = weights.rows[3];                                                     \
  int32x4_t sums;                                                                          \
  int32x4_t x;                                                                             \
  __asm__(                                                                                 \
      "movs r6, #0\n mov r8, r6\n mov r10, r6\n mov r12, r6\n"                          \
      "dlstp." bits " lr, %[depth]\n"                                                      \
      "1:\n" first                                                                         \
      load " %q[w], [%[w0]], #" stride "\n" each("r6")                                       \
      load " %q[w], [%[w1]], #" stride "\n" each("r8")                                       \
      load " %q[w], [%[w2]], #" stride "\n" each("r10")                                       \
      load " %q[w], [%[w3]], #" stride "\n" each("r12")                                       \
      "letp lr, 1b\n"                                                                      \
      "vmov %q[w][2], %q[w][0], r6, r10\n"                                                  \
      "vmov %q[w][3], %q[w][1], r8, r12\n"                                                  \
      : [w] "=&w"(sums), [x] "=&w"(x), [patch] "+&r"(patch), [w0] "+&l"(w0), [w1] "+&l"(w1), \
        [w2] "+&l"(w2), [w3] "+&l"(w3)                                                     \
      : __VA_ARGS__                                                                        \
      : "r6", "r8", "r10", "r12", "lr", "cc", "memory")

#define TARN_LOAD_PATCH "vldrb.u8 %q[x], [%[patch]], #16\n"
#define TARN_ADD_INT8(sum) "vmlava.s8 " sum ", %q[x], %q[w]\n"
#define TARN_ADD_INT16(sum) "vmlava.s16 " sum ", %q[x], %q[w]\n"
#define TARN_ADD_WITH_OFFSET(sum) TARN_ADD_INT8(sum) "vmlava.s8 " sum ", %q[offset], %q[w]\n"
#define TARN_ADD_WEIGHTS(sum) "vaddva.s8 " sum ", %q[w]\n"
// clang-format on

// Each of these gives the dot products of one patch with four rows.
template <class T>
struct Dots {
  explicit Dots(const Channels& /*channels*/) {}

  TARN_INLINE int32x4_t operator()(const uint8_t* patch, const FourRows& weights,
                                   int32_t depth) const {
    if constexpr (kSame<T, int8_t>) {
      TARN_ROW_LOOP("8", TARN_LOAD_PATCH, "vldrb.u8", "16", TARN_ADD_INT8, [depth] "r"(depth));
      return sums;
    } else {
      TARN_ROW_LOOP("16", TARN_LOAD_PATCH, "vldrb.s16", "8", TARN_ADD_INT16, [depth] "r"(depth));
      return sums;
    }
  }
};

// Takes the zero point z off as it goes. -z may be 128, which is no int8, so for negative z it adds
// up ~x + (z + 1), which is -(x - z).
class ZeroPointDots {
 public:
  TARN_INLINE explicit ZeroPointDots(const Channels& channels)
      : flip_(vdupq_n_s8(channels.input_zero_point < 0 ? -1 : 0)),
        offset_(vdupq_n_s8(static_cast<int8_t>(channels.input_zero_point < 0
                                                   ? channels.input_zero_point + 1
                                                   : -channels.input_zero_point))),
        sign_(vdupq_n_s32(channels.input_zero_point < 0 ? -1 : 1)) {}

  TARN_INLINE int32x4_t operator()(const uint8_t* patch, const FourRows& weights,
                                   int32_t depth) const {
    TARN_ROW_LOOP(
        "8", TARN_LOAD_PATCH "veor %q[x], %q[x], %q[flip]\n", "vldrb.u8", "16",
        TARN_ADD_WITH_OFFSET, [depth] "r"(depth), [flip] "w"(flip_), [offset] "w"(offset_));
    return vmulq_s32(sums, sign_);
  }

 private:
  int8x16_t flip_;
  int8x16_t offset_;
  int32x4_t sign_;
};

TARN_INLINE int32x4_t row_sums(const FourRows& weights, int32_t depth) {
  const uint8_t* patch = nullptr;
  TARN_ROW_LOOP("8", "", "vldrb.u8", "16", TARN_ADD_WEIGHTS, [depth] "r"(depth));
  return sums;
}

// Four channels of every pixel. `finish` writes them, given their sums.
template <class AnyDots, class Finish>
TARN_INLINE void for_each_patch(const Matmul& m, const AnyDots& dots, const FourRows& weights,
                                uint8_t* out, Finish finish) {
  const int32_t depth = m.depth;
  const uint8_t* patch = m.patches;
  TARN_ROLLED for (int32_t left = m.pixels; left != 0;
                   --left, patch += m.patch_step, out += m.out_step) {
    finish(dots(patch, weights, depth), out);
  }
}

// The channels from `first` on, however few they are.
template <class T, Rounding kRounding, class AnyDots>
TARN_NOINLINE void multiply_rest(const Matmul& m, int32_t first) {
  const AnyDots dots(m.channels);
  const ToQuantized quantize(m.channels.zero_point, m.channels.limits);
  for (int32_t channel = first; channel < m.channel_count; channel += 4) {
    const Some lanes = Vector<int32_t>::first(m.channel_count - channel);
    const FourChannels<T, kRounding, Some> four(m.channels, channel, lanes);
    for_each_patch(m, dots, FourRows(m, channel), m.out + channel * kBytes<T>,
                   [&](int32x4_t sums, uint8_t* out) { four.write(sums, quantize, out); });
  }
}

template <class AnyDots>
TARN_NOINLINE void multiply_raw(const Matmul& m) {
  const AnyDots dots(m.channels);
  for (int32_t channel = 0; channel < m.channel_count; channel += 4) {
    const Some lanes = Vector<int32_t>::first(m.channel_count - channel);
    const int32x4_t bias = bias_at(m.channels, channel, lanes);
    for_each_patch(m, dots, FourRows(m, channel), m.out + 4 * channel,
                   [&](int32x4_t sums, uint8_t* out) {
                     Vector<int32_t>::store(out, vaddq_s32(sums, bias), lanes);
                   });
  }
}

// Whole fours of channels. kOneScale is for one pixel with a bias, as in a fully connected layer.
template <class T, Rounding kRounding, class AnyDots, bool kOneScale>
TARN_NOINLINE void multiply_fours(const Matmul& job) {
  Matmul m = job;  // A local copy, which stores through byte pointers can't alias.
  const AnyDots dots(m.channels);
  const ToQuantized quantize(m.channels.zero_point, m.channels.limits);
  const Multiplier only = m.channels.multiplier(0);
  const auto only_shift = static_cast<int8_t>(only.shift);
  if (kOneScale) {
    m.pixels = 1;
    m.channels.per_channel = false;
    m.channels.multipliers = reinterpret_cast<const uint8_t*>(&only.value);
    m.channels.shifts = &only_shift;
    if (m.channels.bias == nullptr) __builtin_unreachable();
  }
  const int32_t end = m.channel_count & -4;
  TARN_ROLLED for (int32_t channel = 0; channel != end; channel += 4) {
    const FourChannels<T, kRounding> four(m.channels, channel);
    for_each_patch(m, dots, FourRows(m.weights, m.weight_step), m.out + channel * kBytes<T>,
                   [&](int32x4_t sums, uint8_t* out) { four.write(sums, quantize, out); });
    m.weights += 4 * m.weight_step;
  }
}

// The same for int8 with precomputed biases, a pixel at a time. It is all assembly because a
// compiler's set-up for each four channels costs too much with so few pixels.
TARN_INLINE void multiply_fours_with_precomputed_bias(const Matmul& m, int32_t first_pixel) {
  const Channels& c = m.channels;
  const int32_t rounded_depth = (m.depth + 15) & -16;  // The dot products move the patch this far.
  struct {
    const uint8_t* biases;       // -16
    const uint8_t* multipliers;  // Null if the first serves all.
    const int8_t* shifts;
    uint8_t* out;
    uint32_t rows[4];  // 0, where r5 points.
    int32_t start[4];
    int32_t out_stride;  // 32
    int32_t patch_stride;
    const uint8_t* patches;  // 40
    int32_t rows_stride;
    const uint8_t* end_of_out;  // 48
    int32_t depth;
    const uint8_t* end_of_patches;
  } frame;
  frame.biases = c.bias;
  frame.multipliers = c.per_channel ? c.multipliers : nullptr;
  frame.shifts = c.shifts;
  frame.out = m.out + first_pixel * m.out_step;
  frame.out_stride = m.out_step;
  frame.patch_stride = m.patch_step - rounded_depth;
  frame.patches = m.patches + first_pixel * m.patch_step;
  frame.rows_stride = 4 * m.weight_step;
  frame.end_of_out = frame.out + (m.channel_count & -4);
  frame.depth = m.depth;
  frame.end_of_patches = m.patches + m.pixels * m.patch_step;
  uint32x4_t rows = vmlaq_n_u32(vdupq_n_u32(reinterpret_cast<uintptr_t>(m.weights)),
                                vidupq_n_u32(0, 1), m.weight_step);
  Rescale rescale = Rescale::of({load<int32_t>(c.multipliers), c.shifts[0]});
  int32x4_t x;
  int32x4_t w;
  register uint32_t* base __asm__("r5") = frame.rows;
  // clang-format off
#define TARN_ROW(row, sum) "vldrb.u8 %q[w], [" row "], #16\n" TARN_ADD_INT8(sum)
  __asm__ volatile(
      "push {r7, r9, r11}\n"
      "ldrd r9, r11, [r5, #52]\n"
      "1: ldmdb r5, {r0-r3}\n"  // The next four channels.
      "vldrb.u8 %q[x], [r0], #16\n vstrw.32 %q[x], [r5, #16]\n"
      "cbz r1, 2f\n"
      "vldrb.u8 %q[value], [r1], #16\n vldrb.s32 %q[shift], [r2], #4\n"
      "2: mov r7, r3\n adds r3, #4\n stmdb r5, {r0-r3}\n"
      "ldrd r4, r0, [r5, #40]\n"
      "vstrw.32 %q[rows], [r5]\n vadd.i32 %q[rows], %q[rows], r0\n"
      "3: ldm r5, {r0-r3, r6, r8, r10, r12}\n"  // The next pixel.
      "dlstp.8 lr, r9\n"
      "4: vldrb.u8 %q[x], [r4], #16\n"
      TARN_ROW("r0", "r6") TARN_ROW("r1", "r8") TARN_ROW("r2", "r10") TARN_ROW("r3", "r12")
      "letp lr, 4b\n"
      "vmov %q[w][2], %q[w][0], r6, r10\n vmov %q[w][3], %q[w][1], r8, r12\n"
      "vqrdmulh.s32 %q[w], %q[w], %q[value]\n"  // Rescale::shrink, then ToQuantized.
      "vshr.s32 %q[x], %q[w], #31\n vadd.i32 %q[w], %q[w], %q[x]\n vrshl.s32 %q[w], %q[w], %q[shift]\n"
      "vqadd.s32 %q[w], %q[w], %q[zero]\n"
      "vmax.s32 %q[w], %q[w], %q[low]\n vmin.s32 %q[w], %q[w], %q[high]\n"
      "ldrd r0, r1, [r5, #32]\n"
      "vstrb.32 %q[w], [r7]\n"
      "add r7, r0\n add r4, r1\n"
      "cmp r4, r11\n bne 3b\n"
      "ldr r0, [r5, #-4]\n ldr r1, [r5, #48]\n cmp r0, r1\n bne 1b\n"
      "pop {r7, r9, r11}\n"
      : [x] "=&w"(x), [w] "=&w"(w), [rows] "+&w"(rows), [value] "+&w"(rescale.value),
        [shift] "+&w"(rescale.shift)
      : [zero] "w"(vdupq_n_s32(c.zero_point)), [low] "w"(vdupq_n_s32(c.limits.low)),
        [high] "w"(vdupq_n_s32(c.limits.high)), "r"(base)
      : "r0", "r1", "r2", "r3", "r4", "r6", "r8", "r10", "r12", "lr", "cc", "memory");
  // clang-format on
}

// With one channel, its weights take the place of a patch, and four patches that of the rows. The
// bias must be precomputed.
TARN_NOINLINE void multiply_one_channel(const Matmul& job, int32_t bias) {
  const Matmul m = job;
  const Dots<int8_t> dots(m.channels);
  const auto rescale = Rescale::of(m.channels.multiplier(0));
  const ToQuantized quantize(m.channels.zero_point, m.channels.limits);
  const uint32x4_t offsets = vmulq_n_u32(vidupq_n_u32(0, 1), m.out_step);
  Matmul turned = m;
  turned.weights = m.patches;
  turned.weight_step = m.patch_step;
  turned.channel_count = m.pixels;
  for (int32_t pixel = 0; pixel < m.pixels; pixel += 4) {
    const int32x4_t sums = vaddq_n_s32(dots(m.weights, FourRows(turned, pixel), m.depth), bias);
    vstrbq_scatter_offset_p_s32(reinterpret_cast<int8_t*>(m.out + pixel * m.out_step), offsets,
                                quantize(rescale.shrink(sums)),
                                Vector<int32_t>::first(m.pixels - pixel));
  }
}

template <class T, Rounding kRounding, class AnyDots>
TARN_INLINE void multiply_shrinking(const Matmul& m) {
  if constexpr (kSame<AnyDots, Dots<int8_t>>) {
    // Triples need more set-up for each four channels, which a few short products don't repay.
    const bool by_triples = !kSmallCode && m.pixels >= 3 && int64_t{m.pixels} * m.depth >= 256;
    const int32_t triples = by_triples ? m.pixels / 3 : 0;
    if (by_triples) multiply_pixel_triples(m, triples);
    if (m.channel_count >= 4 && 3 * triples != m.pixels) {
      multiply_fours_with_precomputed_bias(m, 3 * triples);
    }
  } else if (!kSmallCode && kSame<AnyDots, ZeroPointDots> && m.pixels == 1 &&
             !m.channels.per_channel && m.channels.bias != nullptr) {
    multiply_fours<T, kRounding, AnyDots, true>(m);
  } else {
    multiply_fours<T, kRounding, AnyDots, false>(m);
  }
  if (m.channel_count % 4 != 0) multiply_rest<T, kRounding, AnyDots>(m, m.channel_count & -4);
}

template <class T, class AnyDots = Dots<T>>
void multiply(const Matmul& m) {
  if (m.pixels == 0) return;
  if (m.raw_sums) return multiply_raw<AnyDots>(m);
  const Rounding rounding =
      rounding_of<T>(m.channels, reinterpret_cast<uintptr_t>(m.out) | m.out_step);
  if (rounding == Rounding::kAny) return multiply_rest<T, Rounding::kAny, AnyDots>(m, 0);
  if constexpr (kSame<T, int16_t>) {
    if (rounding == Rounding::kOnce) return multiply_shrinking<T, Rounding::kOnce, AnyDots>(m);
  }
  multiply_shrinking<T, Rounding::kTwice, AnyDots>(m);
}

}  // namespace

void multiply_with_precomputed_bias(const Matmul& m) {
  if (!kSmallCode && m.channels.shrinks && !m.raw_sums) {
    if (m.channel_count == 1) return multiply_one_channel(m, load<int32_t>(m.channels.bias));
    if (m.pixels == 1 && !m.channels.per_channel && m.channel_count >= 4) {
      multiply_lone_pixel(m);
      if (m.channel_count % 4 == 0) return;
      return multiply_rest<int8_t, Rounding::kTwice, Dots<int8_t>>(m, m.channel_count & -4);
    }
  }
  multiply<int8_t>(m);
}

void precompute_bias(const Matmul& job, uint8_t* biases) {
  const Matmul m = job;
  for (int32_t channel = 0; channel < m.channel_count; channel += 4) {
    const int32x4_t sums = row_sums(FourRows(m, channel), m.depth);
    const Some lanes = Vector<int32_t>::first(m.channel_count - channel);
    const int32x4_t excess = vmulq_n_s32(sums, m.channels.input_zero_point);
    Vector<int32_t>::store(biases + 4 * channel,
                           vsubq_s32(bias_at(m.channels, channel, lanes), excess), lanes);
  }
}

void multiply_with_plain_bias(const Matmul& m) {
  constexpr int32_t kMinPixelsToPrecompute = 4;
  constexpr int32_t kChannels = 32;
  if (m.channels.input_zero_point == 0 && m.channels.bias != nullptr) {
    return multiply_with_precomputed_bias(m);
  }
  if (m.pixels < kMinPixelsToPrecompute) return multiply<int8_t, ZeroPointDots>(m);
  int32_t precomputed[kChannels];
  auto* const biases = reinterpret_cast<uint8_t*>(precomputed);
  for (int32_t first = 0; first < m.channel_count; first += kChannels) {
    Matmul part = m;
    part.weights += first * m.weight_step;
    part.out += first * (m.raw_sums ? 4 : 1);
    part.channel_count = min(m.channel_count - first, kChannels);
    part.channels = m.channels.from(first);
    precompute_bias(part, biases);
    part.channels.bias = biases;
    multiply_with_precomputed_bias(part);
  }
}

void multiply_to_int16(const Matmul& m) { multiply<int16_t, ZeroPointDots>(m); }

void multiply_int16(const Matmul& m) {
  m.channels.wide ? portable::multiply_wide(m, multiply<int16_t>) : multiply<int16_t>(m);
}

void multiply_int16_by_int16(const Matmul& m) {
  portable::multiply_row_pairs(m, [](const uint8_t* patch, const uint8_t* a, const uint8_t* b,
                                     int32_t depth, int64_t(&sums)[2]) {
    int16x8_t x;
    int16x8_t w;
    // Each sum needs an even register and an odd one.
    register uint32_t first_low __asm__("r2");
    register uint32_t first_high __asm__("r3");
    register uint32_t second_low __asm__("r4");
    register uint32_t second_high __asm__("r5");
    // With a frame pointer and a stack protector, GCC finds no other register for the depth.
    first_low = depth;
    __asm__(
        "dlstp.16 lr, r2\n"
        "movs r2, #0\n movs r3, #0\n movs r4, #0\n movs r5, #0\n"
        "1:" TARN_LOAD_PATCH
        "vldrb.u8 %q[w], [%[a]], #16\n vmlaldava.s16 r2, r3, %q[x], %q[w]\n"
        "vldrb.u8 %q[w], [%[b]], #16\n vmlaldava.s16 r4, r5, %q[x], %q[w]\n"
        "letp lr, 1b\n"
        : [x] "=&w"(x), [w] "=&w"(w), [patch] "+&r"(patch), [a] "+&r"(a), [b] "+&r"(b),
          "+&r"(first_low), "=&r"(first_high), "=&r"(second_low), "=&r"(second_high)
        :
        : "lr", "cc", "memory");
    sums[0] = static_cast<int64_t>(uint64_t{first_high} << 32 | first_low);
    sums[1] = static_cast<int64_t>(uint64_t{second_high} << 32 | second_low);
  });
}

}  // namespace tarn::helium

#else

void tarn::helium::precompute_bias(const Matmul& m, uint8_t* biases) {
  portable::precompute_bias(m, biases);
}

#endif  // TARN_HAS_HELIUM
