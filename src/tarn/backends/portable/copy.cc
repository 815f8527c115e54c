#include "tarn/backends/portable/copy.h"

namespace tarn::portable {
namespace {

#if defined(__ARM_FEATURE_UNALIGNED) || defined(__x86_64__) || defined(__i386__)
constexpr bool kLoadsUnalignedWords = true;
#else
constexpr bool kLoadsUnalignedWords = false;
#endif

template <class Copy>
TARN_INLINE void copy_each(const Block& block, Copy copy) {
  const int32_t in_step = block.in_pixel_step;
  const int32_t out_step = block.out_pixel_step;
  for (int32_t row = 0; row < block.rows; ++row) {
    const uint8_t* in = block.in + row * block.in_row_step;
    uint8_t* out = block.out + row * block.out_row_step;
    TARN_ROLLED for (int32_t left = block.pixels; left != 0;
                     --left, in += in_step, out += out_step) {
      copy(in, out);
    }
  }
}

// Loads that follow each other are pipelined, so each of these has all its loads first.
template <int32_t kWords>
TARN_INLINE void copy_words(const uint8_t* in, uint8_t* out) {
  uint32_t words[kWords];
  TARN_UNROLL for (int32_t i = 0; i < kWords; ++i) words[i] = load<uint32_t>(in, i);
  TARN_UNROLL for (int32_t i = 0; i < kWords; ++i) store(out, i, words[i]);
}

// The last word overlaps the one before it.
template <int32_t kWords>
TARN_NOINLINE void copy_short(const Block& block, int32_t bytes) {
  copy_each(block, [last = bytes - 4](const uint8_t* in, uint8_t* out) {
    const auto word = load<uint32_t>(in + last);
    copy_words<kWords - 1>(in, out);
    store(out + last, 0, word);
  });
}

TARN_NOINLINE void copy_medium(const Block& block, int32_t bytes) {
  copy_each(block, [last = bytes - 16](const uint8_t* in, uint8_t* out) {
    const uint8_t* const end = in + last;
    uint8_t* const out_end = out + last;
    TARN_ROLLED do {
      copy_words<4>(in, out);
      in += 16;
      out += 16;
    }
    while (in < end)
      ;
    copy_words<4>(end, out_end);
  });
}

template <class T>
TARN_NOINLINE void copy_elements(const Block& block) {
  const int32_t in_step = block.in_pixel_step;
  const int32_t out_step = block.out_pixel_step;
  for (int32_t row = 0; row < block.rows; ++row) {
    const uint8_t* in = block.in + row * block.in_row_step;
    uint8_t* out = block.out + row * block.out_row_step;
    TARN_ROLLED for (int32_t left = block.pixels >> 2; left != 0; --left) {
      T four[4];
      TARN_UNROLL for (int32_t i = 0; i < 4; ++i) four[i] = load<T>(in + i * in_step);
      TARN_UNROLL for (int32_t i = 0; i < 4; ++i) store(out + i * out_step, 0, four[i]);
      in += 4 * in_step;
      out += 4 * out_step;
    }
    TARN_ROLLED for (int32_t left = block.pixels & 3; left != 0;
                     --left, in += in_step, out += out_step) {
      store(out, 0, load<T>(in));
    }
  }
}

TARN_NOINLINE void copy_triples(const Block& block) {
  copy_each(block, [](const uint8_t* in, uint8_t* out) {
    const uint8_t three[] = {in[0], in[1], in[2]};
    TARN_UNROLL for (int32_t i = 0; i < 3; ++i) out[i] = three[i];
  });
}

TARN_NOINLINE void copy_long(const Block& block, size_t bytes) {
  copy_each(block, [bytes](const uint8_t* in, uint8_t* out) { memcpy(out, in, bytes); });
}

}  // namespace

void copy_pixels(const Block& block, int32_t bytes) {
  constexpr int32_t kMaxWithoutMemcpy = 256;
  if (kSmallCode || bytes == 0 || bytes > (kLoadsUnalignedWords ? kMaxWithoutMemcpy : 4)) {
    return copy_long(block, bytes);
  }
  if (bytes > 16) return copy_medium(block, bytes);
  if (bytes > 12) return copy_short<4>(block, bytes);
  if (bytes > 8) return copy_short<3>(block, bytes);
  if (bytes > 4) return copy_short<2>(block, bytes);
  if (bytes == 4) return copy_elements<uint32_t>(block);
  if (bytes == 3) return copy_triples(block);
  bytes == 2 ? copy_elements<uint16_t>(block) : copy_elements<uint8_t>(block);
}

void flip_top_bits(const Block& block) {
  copy_each(block, [lanes = block.lanes](const uint8_t* in, uint8_t* out) {
    for (int32_t i = 0; i < lanes / 4; ++i) store(out, i, load<uint32_t>(in, i) ^ 0x80808080U);
    for (int32_t i = lanes & ~3; i < lanes; ++i) out[i] = in[i] ^ 0x80;
  });
}

void fill_bytes(uint8_t* out, uint8_t value, int32_t bytes) {
  if (kSmallCode || !kLoadsUnalignedWords || bytes < 16) {
    memset(out, value, bytes);
    return;
  }
  using Sixteen __attribute__((vector_size(16), aligned(1), may_alias)) = uint32_t;
  const Sixteen values = Sixteen{} + value * 0x01010101U;
  // The last store overlaps the one before it.
  uint8_t* const last = out + bytes - 16;
  TARN_ROLLED for (; out < last - 16; out += 32) {
    *reinterpret_cast<Sixteen*>(out) = values;
    *reinterpret_cast<Sixteen*>(out + 16) = values;
  }
  if (out < last) *reinterpret_cast<Sixteen*>(out) = values;
  *reinterpret_cast<Sixteen*>(last) = values;
}

}  // namespace tarn::portable
