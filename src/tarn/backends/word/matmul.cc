#include "tarn/backends/word/matmul.h"

#include "tarn/backends/word/matmul_blocking.h"
#include "tarn/backends/word/paired_panel.h"

namespace tarn::word {
namespace {

// Adds the products of a block of aligned inputs and weights to `sums`, in the order of the depth.
template <class Input, class Weight, class Sum, int32_t kChannels, int32_t kPixels>
TARN_INLINE void multiply_block(const uint8_t* patch, int32_t patch_stride, const uint8_t* weights,
                                int32_t weight_stride, int32_t depth,
                                Sum (&sums)[kChannels][kPixels]) {
  constexpr int32_t kUnroll = kSmallCode || kIsFloat<Sum> ? 1 : 8 / kPixels;
  const uint8_t* inputs[kPixels];
  const uint8_t* rows[kChannels];
  TARN_UNROLL for (int32_t p = 0; p < kPixels; ++p) inputs[p] = patch + p * patch_stride;
  TARN_UNROLL for (int32_t c = 0; c < kChannels; ++c) rows[c] = weights + c * weight_stride;
  const auto take = [&](int32_t count) __attribute__((always_inline)) {
    TARN_UNROLL for (int32_t k = 0; k < count; ++k) {
      TARN_UNROLL for (int32_t c = 0; c < kChannels; ++c) {
        const auto weight = hide_width(load_aligned<Weight>(rows[c], k));
        TARN_UNROLL for (int32_t p = 0; p < kPixels; ++p) {
          sums[c][p] += static_cast<Sum>(load_aligned<Input>(inputs[p], k) * weight);
          if constexpr (kUnroll > 1) keep_in_register(sums[c][p]);
        }
      }
    }
    TARN_UNROLL for (int32_t p = 0; p < kPixels; ++p) inputs[p] += count * kBytes<Input>;
    TARN_UNROLL for (int32_t c = 0; c < kChannels; ++c) rows[c] += count * kBytes<Weight>;
  };
  const uint8_t* const end = patch + depth * kBytes<Input>;
  if constexpr (kUnroll > 1) {
    const uint8_t* const last = end - (depth & (kUnroll - 1)) * kBytes<Input>;
    while (inputs[0] != last) take(kUnroll);
  }
  TARN_ROLLED while (inputs[0] != end) take(1);
}

#if TARN_THUMB1
// The accumulators live in the high registers, which only assembly puts to use. Two bases and two
// indices reach four rows, and leave r7 alone, since that may be the frame pointer.
template <>
TARN_INLINE void multiply_block<int16_t, int8_t>(const uint8_t* patch, int32_t /*patch_stride*/,
                                                 const uint8_t* weights, int32_t weight_stride,
                                                 int32_t depth, uint32_t (&sums)[4][1]) {
  // The input's base moves too, so that it advances by two bytes as the index does by one.
  register const uint8_t* input asm("r0") = patch + depth;
  register const uint8_t* row0 asm("r1") = weights + depth;
  register const uint8_t* row2 asm("r2") = weights + depth + 2 * weight_stride;
  register int32_t index asm("r3") = -depth;
  register int32_t next_row asm("r4") = weight_stride - depth;
  register uint32_t sum0 asm("r8") = 0;
  register uint32_t sum1 asm("r9") = 0;
  register uint32_t sum2 asm("r10") = 0;
  register uint32_t sum3 asm("r11") = 0;
#define TARN_ADD_PRODUCT(sum, address) \
  "ldrsb r6, " address                 \
  "\n"                                 \
  "muls r6, r5, r6\n"                  \
  "add " sum ", r6\n"
  asm(".syntax unified\n"
      "1: ldrsh r5, [r0, r3]\n"  //
      TARN_ADD_PRODUCT("r8", "[r1, r3]") TARN_ADD_PRODUCT("r9", "[r1, r4]")
          TARN_ADD_PRODUCT("r10", "[r2, r3]") TARN_ADD_PRODUCT("r11", "[r2, r4]")
      "adds r0, #1\n"
      "adds r4, #1\n"
      "adds r3, #1\n"
      "bne 1b\n"
      : "+r"(input), "+r"(index), "+r"(next_row), "+h"(sum0), "+h"(sum1), "+h"(sum2), "+h"(sum3)
      : "r"(row0), "r"(row2)
      : "r5", "r6", "cc", "memory");
#undef TARN_ADD_PRODUCT
  sums[0][0] += sum0;
  sums[1][0] += sum1;
  sums[2][0] += sum2;
  sums[3][0] += sum3;
}
#endif

// int16 inputs by int8 weights that stay where they are.
struct InPlace {
  const uint8_t* weights;
  int32_t weight_stride;
  int32_t channels;
  int32_t depth;

  // Adds to the sums of kPixels neighbouring pixels. A channel's sums are `stride` after the
  // last's.
  template <int32_t kChannels, int32_t kPixels>
  TARN_INLINE void accumulate(const uint8_t* patch, int32_t patch_stride, int32_t* sums,
                              int32_t stride) const {
    int32_t first = 0;
    for (; first + kChannels <= channels; first += kChannels) {
      add_block<kChannels, kPixels>(first, patch, patch_stride, sums, stride);
    }
    for (; first < channels; ++first)
      add_block<1, kPixels>(first, patch, patch_stride, sums, stride);
  }

 private:
  template <int32_t kChannels, int32_t kPixels>
  TARN_NOINLINE void add_block(int32_t first, const uint8_t* patch, int32_t patch_stride,
                               int32_t* sums, int32_t stride) const {
    uint32_t block[kChannels][kPixels] = {};
    multiply_block<int16_t, int8_t>(patch, patch_stride, weights + first * weight_stride,
                                    weight_stride, depth, block);
    TARN_UNROLL for (int32_t c = 0; c < kChannels; ++c) {
      TARN_UNROLL for (int32_t p = 0; p < kPixels; ++p) {
        int32_t& sum = sums[(first + c) * stride + p];
        sum = wrapping_add(sum, static_cast<int32_t>(block[c][p]));
      }
    }
  }
};

// A Panel, as operands.h describes it, that only notes where the weights are.
class InPlacePanel {
 public:
  using Patch = int16_t;
  static constexpr int32_t kChannels = 4;
  static constexpr int32_t kDepth = kMaxInt16Depth;

  explicit InPlacePanel(int32_t /*input_zero_point*/) {}

  void load(const WeightRows<Contiguous>& rows, bool /*merge*/) {
    rows_ = {rows.data, rows.channel_stride, rows.channels, rows.depth};
  }

  void accumulate(const uint8_t* patches, int32_t patch_stride, int32_t pixels, bool merge,
                  TileSums* tile) const {
    auto* const sums = reinterpret_cast<int32_t*>(tile);
    for (int32_t c = 0; c < rows_.channels && !merge; ++c) {
      for (int32_t p = 0; p < pixels; ++p) tile[c][p] = 0;
    }
    int32_t p = 0;
    for (; !TARN_THUMB1 && !kSmallCode && p + 2 <= pixels; p += 2) {
      rows_.accumulate<(kManyRegisters ? 4 : 2), 2>(patches + p * patch_stride, patch_stride,
                                                    sums + p, kTilePixels);
    }
    for (; p < pixels; ++p) {
      rows_.accumulate<4, 1>(patches + p * patch_stride, 0, sums + p, kTilePixels);
    }
  }

  static int32_t offset(int32_t /*channel*/) { return 0; }

 private:
  InPlace rows_{};
};

// A Vector, as operands.h describes it.
template <class T>
class WidenedVector {
 public:
  static constexpr int32_t kDepth = 496;

  void load(const uint8_t* input, int32_t depth, int32_t zero_point, const uint8_t* /*weights*/) {
    depth_ = depth;
    widen<T>(input, depth, zero_point, inputs_);
  }

  void accumulate(const uint8_t* weights, int32_t weight_stride, int32_t channels,
                  int32_t* sums) const {
    InPlace{weights, weight_stride, channels, depth_}.accumulate<4, 1>(inputs_, 0, sums, 1);
  }

 private:
  int32_t depth_;
  alignas(int16_t) uint8_t inputs_[kDepth * sizeof(int16_t)];
};

template <int32_t kChannels, int32_t kPixels>
TARN_NOINLINE void multiply_float_block(const Matmul& m, int32_t channel, int32_t pixel) {
  float sums[kChannels][kPixels];
  TARN_UNROLL for (int32_t c = 0; c < kChannels; ++c) {
    const float bias =
        m.channels.bias == nullptr ? 0 : load_aligned<float>(m.channels.bias, channel + c);
    TARN_UNROLL for (int32_t p = 0; p < kPixels; ++p) sums[c][p] = bias;
  }
  multiply_block<float, float>(m.patches + pixel * m.patch_step, m.patch_step,
                               m.weights + channel * m.weight_step, m.weight_step, m.depth, sums);
  const ClampRange limits = m.channels.limits;
  const bool raw = m.raw_sums;
  TARN_UNROLL for (int32_t p = 0; p < kPixels; ++p) {
    uint8_t* const out = m.out + (pixel + p) * m.out_step;
    TARN_UNROLL for (int32_t c = 0; c < kChannels; ++c) {
      store_aligned(out, channel + c, raw ? sums[c][p] : portable::clamp_float(sums[c][p], limits));
    }
  }
}

template <int32_t kChannels>
void multiply_float_channels(const Matmul& m, int32_t channel) {
  int32_t pixel = 0;
  for (; !kSmallCode && pixel + 2 <= m.pixels; pixel += 2) {
    multiply_float_block<kChannels, 2>(m, channel, pixel);
  }
  for (; pixel < m.pixels; ++pixel) multiply_float_block<kChannels, 1>(m, channel, pixel);
}

}  // namespace

void im2col_bytes(const Block& block, int32_t zero_point) {
  constexpr int32_t kLongestShortRun = 32;
  const int32_t lanes = block.lanes;
  const bool is_short = !kSmallCode && lanes <= kLongestShortRun;
  if (is_short && lanes % 4 == 0 && AddressBits(block).are_aligned(4, 4)) {
    portable::for_each_pixel(block, [lanes](const uint8_t* in, uint8_t* out) {
      for (const uint8_t* const end = in + lanes; in != end; in += 4, out += 4) {
        store_aligned(out, 0, load_aligned<uint32_t>(in));
        keep_in_register(in);  // Or the compiler would call memcpy after all.
      }
    });
  } else if (is_short && lanes % 3 == 0) {
    portable::for_each_pixel(block, [lanes](const uint8_t* in, uint8_t* out) {
      for (const uint8_t* const end = in + lanes; in != end; in += 3, out += 3) {
        const uint8_t three[] = {in[0], in[1], in[2]};
        TARN_UNROLL for (int32_t i = 0; i < 3; ++i) out[i] = three[i];
      }
    });
  } else {
    portable::im2col<int8_t>(block, zero_point);
  }
}

void multiply_int8(const Matmul& m) { multiply_by_panels<int8_t, PairedPanel>(m); }

void multiply_int16(const Matmul& m) {
  // Another back end may hand on patches of its own, at any address.
  if ((address_bits(m.patches) | m.patch_step) % sizeof(int16_t) != 0)
    return multiply_one_pixel<int16_t>(m);
  multiply_by_panels<int16_t, InPlacePanel>(m);
}

template <class T>
void multiply_one_pixel(const Matmul& m) {
  multiply_by_vectors<T, WidenedVector<T>>(m);
}
template void multiply_one_pixel<int8_t>(const Matmul&);
template void multiply_one_pixel<int16_t>(const Matmul&);

// The portable code adds in the same order, but on these cores it loads a float byte by byte.
void multiply_floats(const Matmul& m) {
  const uint32_t bits = address_bits(m.patches) | address_bits(m.weights) | address_bits(m.out) |
                        address_bits(m.channels.bias) | m.patch_step | m.weight_step | m.out_step;
  if (bits % sizeof(float) != 0) return portable::multiply<float, float>(m);
  int32_t channel = 0;
  for (; channel + 4 <= m.channel_count; channel += 4) multiply_float_channels<4>(m, channel);
  for (; channel < m.channel_count; ++channel) multiply_float_channels<1>(m, channel);
}

}  // namespace tarn::word
