// A row of weights is read in whole vectors, so the last may end with bytes that aren't weights.
// Those meet inputs that stand for 0, and add nothing.
#include "tarn/backends/pie/matmul.h"

#if TARN_HAS_PIE

#include "tarn/backends/pie/vectors.h"
#include "tarn/backends/word/matmul.h"
#include "tarn/backends/word/matmul_blocking.h"

namespace tarn::pie {
namespace {

using word::TileSums;

// Dot products of aligned patches with the weights in q0 and up. The inputs pass through q6 and q7,
// each loaded two instructions before its use.
template <class T, int32_t kVectors, bool kMerge>
void multiply_patches(const uint8_t* patch, int32_t patch_stride, int32_t pixels, int32_t* sums) {
  int32_t* before = sums - 1;
  int32_t sum;
  int32_t so_far;
  // clang-format off
#define TARN_MULTIPLY(weights, input)                                                 \
  ".if " #weights " + 2 < %[vectors]\n"                                               \
  "ee.vmulas.s%[bits].accx.ld.ip " input ", %[patch], 16, " input ", q" #weights "\n" \
  ".elseif " #weights " < %[vectors]\n"                                               \
  "ee.vmulas.s%[bits].accx " input ", q" #weights "\n"                                \
  ".endif\n"
  asm volatile(
      "loopnez %[pixels], 1f\n"
      "ee.vld.128.ip q6, %[patch], 16\n"
      ".if %[vectors] > 1\n"
      "ee.vld.128.ip q7, %[patch], 16\n"
      ".endif\n"
      "ee.zero.accx\n"
      TARN_MULTIPLY(0, "q6") TARN_MULTIPLY(1, "q7") TARN_MULTIPLY(2, "q6")
      TARN_MULTIPLY(3, "q7") TARN_MULTIPLY(4, "q6") TARN_MULTIPLY(5, "q7")
      "add %[patch], %[patch], %[rest]\n"
      "addi %[sums], %[sums], 4\n"
      ".if %[merges]\n"
      "l32i %[so_far], %[sums], 0\n"
      "rur.accx_0 %[sum]\n"
      "add %[sum], %[sum], %[so_far]\n"
      ".else\n"
      "rur.accx_0 %[sum]\n"
      ".endif\n"
      "s32i %[sum], %[sums], 0\n"
      "1:"
      : [sum] "=&r"(sum), [so_far] "=&r"(so_far), [patch] "+&r"(patch), [sums] "+&r"(before)
      : [pixels] "r"(pixels), [rest] "r"(patch_stride - kVectors * kVectorBytes),
        [vectors] "n"(kVectors), [bits] "n"(8 * sizeof(T)), [merges] "n"(int{kMerge})
      : "memory");
  // clang-format on
#undef TARN_MULTIPLY
}

// A Panel, as word/operands.h describes it: one channel's weights, in q0 to q5. They go
// there straight from the model, at any alignment.
template <class T>
class RegisterPanel {
 public:
  using Patch = T;
  static constexpr int32_t kChannels = 1;
  static constexpr int32_t kVectors = 6;
  static constexpr int32_t kDepth = kVectors * kLanesOf<T>;

  explicit RegisterPanel(int32_t input_zero_point)
      : zero_point_(static_cast<int8_t>(input_zero_point)) {}

  TARN_INLINE void load(const word::WeightRows<word::Contiguous>& rows, bool merge) {
    const int32_t excess = load_bytes(rows.data, rows.data + rows.depth - 1);
    offset_ = wrapping_add(merge ? offset_ : 0, -excess);
    if constexpr (kSame<T, int16_t>) {
      asm volatile("mv.qr q4, q2\nmv.qr q2, q1");
      widen<int8_t, 4, 5, 7>();
      widen<int8_t, 2, 3, 7>();
      widen<int8_t, 0, 1, 7>();
    }
    loop_ = kLoops[static_cast<uint32_t>(rows.depth - 1) / kLanesOf<T>][merge];
  }

  TARN_INLINE void accumulate(const uint8_t* patches, int32_t patch_stride, int32_t pixels,
                              bool /*merge*/, TileSums* sums) const {
    loop_(patches, patch_stride, pixels, sums[0]);
  }

  int32_t offset(int32_t /*channel*/) const { return offset_; }

 private:
  using Loop = void (*)(const uint8_t*, int32_t, int32_t, int32_t*);
  static constexpr Loop kLoops[kVectors][2] = {
      {multiply_patches<T, 1, false>, multiply_patches<T, 1, true>},
      {multiply_patches<T, 2, false>, multiply_patches<T, 2, true>},
      {multiply_patches<T, 3, false>, multiply_patches<T, 3, true>},
      {multiply_patches<T, 4, false>, multiply_patches<T, 4, true>},
      {multiply_patches<T, 5, false>, multiply_patches<T, 5, true>},
      {multiply_patches<T, 6, false>, multiply_patches<T, 6, true>}};

  // Returns the sum of the bytes times the zero point, which it leaves in q7.
  TARN_INLINE int32_t load_bytes(const uint8_t* next, const uint8_t* last) const {
    int32_t scratch;
    broadcast<7>(zero_point_);
    // clang-format off
#define TARN_LOAD(vector, following)                 \
  "minu %[scratch], %[next], %[last]\n"              \
  "ee.vld.128.ip " following ", %[scratch], 0\n"     \
  "addi %[next], %[next], 16\n"                      \
  "ee.src.q " vector ", " vector ", " following "\n" \
  "ee.vmulas.s8.accx " vector ", q7\n"               \
  "bltu %[end], %[next], 1f\n"
    asm volatile(
        "ee.ld.128.usar.ip q0, %[next], 16\n"
        "ee.zero.accx\n"
        TARN_LOAD("q0", "q1") TARN_LOAD("q1", "q2") TARN_LOAD("q2", "q3")
        TARN_LOAD("q3", "q4") TARN_LOAD("q4", "q5") TARN_LOAD("q5", "q6")
        "1: rur.accx_0 %[scratch]"
        : [scratch] "=&r"(scratch), [next] "+&r"(next)
        : [last] "r"(last), [end] "r"(address_bits(last) + kVectorBytes)
        : "memory");
    // clang-format on
#undef TARN_LOAD
    return scratch;
  }

  int8_t zero_point_;
  int32_t offset_ = 0;
  Loop loop_ = nullptr;
};

// A Vector, as word/operands.h describes it.
template <class T>
class AlignedVector {
 public:
  static constexpr int32_t kDepth = 1024 / sizeof(T);

  void load(const uint8_t* input, int32_t depth, int32_t zero_point, const uint8_t* /*weights*/) {
    depth_ = depth;
    zero_point_ = zero_point;
    const int32_t bytes = depth * kBytes<T>;
    memcpy(inputs_.data(), input, bytes);
    memset(inputs_.data() + bytes, zero_point, (-depth & 15) * sizeof(T));
  }

  // q0 and q1 are aligned blocks of weights, q2 the weights between them, and q4 and q5 inputs.
  void accumulate(const uint8_t* weights, int32_t weight_stride, int32_t channels,
                  int32_t* sums) const {
    // Two parts of the negated zero point, since 128 fits no byte. For int16, both are 0.
    broadcast<6>(static_cast<int8_t>(-zero_point_ / 2));
    broadcast<7>(static_cast<int8_t>(zero_point_ / 2 - zero_point_));
    const int32_t rounds = (depth_ - 1) >> 4;
    const int32_t to_last = depth_ - 1;
    const uint8_t* const inputs = inputs_.data();
#define TARN_MULTIPLY(from, step)     \
  "ee.vld.128.ip q1, " from ", " step \
  "\n"                                \
  "ee.vld.128.ip q4, %[x], 16\n"      \
  "ee.src.q.qup q2, q0, q1\n"         \
  ".if %[bytes] == 1\n"               \
  "ee.vmulas.s8.accx q2, q4\n"        \
  "ee.vmulas.s8.accx q2, q6\n"        \
  "ee.vmulas.s8.accx q2, q7\n"        \
  ".else\n"                           \
  "ee.vld.128.ip q5, %[x], 16\n"      \
  "ee.vcmp.lt.s8 q3, q2, q7\n"        \
  "ee.vzip.8 q2, q3\n"                \
  "ee.vmulas.s16.accx q2, q4\n"       \
  "ee.vmulas.s16.accx q3, q5\n"       \
  ".endif\n"
    for (const int32_t* const end = sums + channels; sums != end;
         ++sums, weights += weight_stride) {
      const uint8_t* x = inputs;
      const uint8_t* w = weights;
      int32_t sum;
      // clang-format off
      asm volatile(
          "ee.ld.128.usar.ip q0, %[w], 16\n"
          "ee.zero.accx\n"
          "loopnez %[rounds], 1f\n"
          TARN_MULTIPLY("%[w]", "16")
          "1:\n"
          "minu %[w], %[w], %[last]\n"
          TARN_MULTIPLY("%[w]", "0")
          "rur.accx_0 %[sum]"
          : [sum] "=&r"(sum), [x] "+&r"(x), [w] "+&r"(w)
          : [rounds] "r"(rounds), [last] "r"(weights + to_last), [bytes] "n"(sizeof(T))
          : "memory");
      // clang-format on
      *sums = wrapping_add(*sums, sum);
    }
#undef TARN_MULTIPLY
  }

 private:
  int32_t depth_;
  int32_t zero_point_;
  VectorBuffer<kDepth / kLanesOf<T>> inputs_;
};

}  // namespace

template <class T>
void im2col(const Block& block, int32_t zero_point) {
  const int32_t bytes = block.lanes * kBytes<T>;
  const word::AddressBits bits(block);
  if ((bits.in | bits.out | bytes) % kVectorBytes != 0) {
    return (sizeof(T) == 1 ? word::im2col_bytes : portable::im2col<T>)(block, zero_point);
  }
  portable::for_each_pixel(block,
                           [vectors = bytes / kVectorBytes](const uint8_t* in, uint8_t* out) {
                             asm volatile(
                                 "loopnez %[vectors], 1f\n"
                                 "ee.vld.128.ip q0, %[in], 16\n"
                                 "ee.vst.128.ip q0, %[out], 16\n"
                                 "1:"
                                 : [in] "+&r"(in), [out] "+&r"(out)
                                 : [vectors] "r"(vectors)
                                 : "memory");
                           });
}
template void im2col<int8_t>(const Block&, int32_t);
template void im2col<int16_t>(const Block&, int32_t);

template <class T, bool kPadded>
void multiply(const Matmul& m) {
  const uint32_t bits =
      address_bits(m.patches) | m.patch_step | (kPadded ? 0 : m.depth * sizeof(T));
  if (bits % kVectorBytes != 0) return multiply_one_pixel<T>(m);
  // Every channel passes over all the patches. If they are a tensor in cached memory, such as
  // PSRAM, they should stay in the cache meanwhile.
  constexpr int32_t kCachedBytes = 12 * 1024;
  const int32_t tiles = kCachedBytes / word::kTilePixels / max(m.patch_step, kVectorBytes);
  const int32_t block = max(tiles, int32_t{2}) * word::kTilePixels;
  Matmul part = m;
  for (int32_t first = 0; first < m.pixels; first += block) {
    part.patches = m.patches + first * m.patch_step;
    part.out = m.out + first * m.out_step;
    part.pixels = min(m.pixels - first, block);
    word::multiply_by_panels<T, RegisterPanel<T>>(part);
  }
}
template void multiply<int8_t, false>(const Matmul&);
template void multiply<int8_t, true>(const Matmul&);
template void multiply<int16_t, false>(const Matmul&);
template void multiply<int16_t, true>(const Matmul&);

template <class T>
void multiply_one_pixel(const Matmul& m) {
  word::multiply_by_vectors<T, AlignedVector<T>>(m);
}
template void multiply_one_pixel<int8_t>(const Matmul&);
template void multiply_one_pixel<int16_t>(const Matmul&);

}  // namespace tarn::pie

#endif  // TARN_HAS_PIE
