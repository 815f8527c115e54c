// What this back end's micro-kernels share.
//
// PIE has eight 16-byte registers, q0 to q7, and two accumulators: ACCX, for dot products, and
// QACC, with 20 bits for each of 16 lanes or 40 for each of 8. Compilers know none of them, so
// values stay there from one volatile asm statement to the next, and each micro-kernel says which
// holds what.
//
// A load or store ignores the low bits of its address. Other data is pieced together from the two
// aligned blocks that it lies in. So these micro-kernels read bytes beside their operands, as
// loops.h allows: only in a block of 16 that also holds part of one, which can't fault.
#pragma once

#include "tarn/backends/pie/detect.h"
#include "tarn/backends/word/aligned.h"

#if TARN_HAS_PIE

namespace tarn::pie {

using word::address_bits;

constexpr int32_t kVectorBytes = 16;

// Aligned by hand, since not every compiler and RTOS keeps the stack at a multiple of 16.
template <int32_t kVectors>
class VectorBuffer {
 public:
  TARN_INLINE VectorBuffer() : data_(align_up(bytes_, kVectorBytes)) {}
  VectorBuffer(const VectorBuffer&) = delete;
  VectorBuffer& operator=(const VectorBuffer&) = delete;

  uint8_t* data() const { return data_; }

 private:
  uint8_t* data_;
  uint8_t bytes_[(kVectors + 1) * kVectorBytes - 1];
};

// Sets every lane of register kTo.
template <int32_t kTo, class T>
TARN_INLINE void broadcast(T value) {
  asm volatile("ee.vldbc.%[bits] q%[to], %[from]"
               :
               : [to] "n"(kTo), [bits] "n"(8 * sizeof(T)), [from] "r"(&value), "m"(value));
}

// Loads register kTo from any address, as far as `last`, which is at most 15 further on. It changes
// kSpare.
template <int32_t kTo, int32_t kSpare>
TARN_INLINE void load_between(const uint8_t* first, const uint8_t* last) {
  asm volatile(
      "ee.ld.128.usar.ip q%[to], %[first], 0\n"
      "ee.vld.128.ip q%[spare], %[last], 0\n"
      "ee.src.q q%[to], q%[to], q%[spare]"
      :
      : [to] "n"(kTo), [spare] "n"(kSpare), [first] "r"(first), [last] "r"(last)
      : "memory");
}

template <int32_t kTo, int32_t kSpare>
TARN_INLINE void load_unaligned(const uint8_t* from, int32_t bytes) {
  load_between<kTo, kSpare>(from, from + bytes - 1);
}

// kSize is 16 or 8, and the address a multiple of it.
template <int32_t kTo, int32_t kSize = kVectorBytes>
TARN_INLINE void load_aligned(const uint8_t* from) {
  if constexpr (kSize == kVectorBytes) {
    asm volatile("ee.vld.128.ip q%[to], %[from], 0" : : [to] "n"(kTo), [from] "r"(from) : "memory");
  } else {
    asm volatile("ee.vld.l.64.ip q%[to], %[from], 0"
                 :
                 : [to] "n"(kTo), [from] "r"(from)
                 : "memory");
  }
}

template <int32_t kFrom, int32_t kSize = kVectorBytes>
TARN_INLINE void store_aligned(uint8_t* to) {
  if constexpr (kSize == kVectorBytes) {
    asm volatile("ee.vst.128.ip q%[from], %[to], 0" : : [from] "n"(kFrom), [to] "r"(to) : "memory");
  } else {
    asm volatile("ee.vst.l.64.ip q%[from], %[to], 0"
                 :
                 : [from] "n"(kFrom), [to] "r"(to)
                 : "memory");
  }
}

template <int32_t kSize>
TARN_INLINE void copy_pieces(const uint8_t* from, int32_t stride, int32_t count, uint8_t* to) {
  static_assert(kSize == 1 || kSize == 3);
  int32_t byte[2];
  asm volatile(
      "loopnez %[count], 1f\n"
      "l8ui %[a], %[from], 0\n"
      ".if %[size] == 3\n"
      "l8ui %[b], %[from], 1\n"
      "s8i %[a], %[to], 0\n"
      "l8ui %[a], %[from], 2\n"
      "s8i %[b], %[to], 1\n"
      ".endif\n"
      "add %[from], %[from], %[stride]\n"
      "s8i %[a], %[to], 0 + %[size] - 1\n"
      "addi %[to], %[to], %[size]\n"
      "1:"
      : [a] "=&r"(byte[0]), [b] "=&r"(byte[1]), [from] "+&r"(from), [to] "+&r"(to)
      : [count] "r"(count), [stride] "r"(stride), [size] "n"(kSize)
      : "memory");
}

// Copies pixels that are `stride` apart, end to end. It never calls memcpy, which may use PIE too.
TARN_INLINE void copy_pixels(const uint8_t* from, int32_t stride, int32_t bytes, int32_t pixels,
                             uint8_t* to) {
  if (bytes == 3) return copy_pieces<3>(from, stride, pixels, to);
  if (bytes == 1) return copy_pieces<1>(from, stride, pixels, to);
  for (; pixels != 0; --pixels, from += stride, to += bytes) copy_pieces<1>(from, 1, bytes, to);
}

// Stores the first `bytes` of a register at any address. `spare` is an aligned vector.
template <int32_t kFrom>
TARN_INLINE void store_bytes(uint8_t* to, int32_t bytes, uint8_t* spare) {
  if (__builtin_expect((address_bits(to) | bytes) % kVectorBytes == 0, 1))
    return store_aligned<kFrom>(to);
  if (bytes == 8 && address_bits(to) % 8 == 0) return store_aligned<kFrom, 8>(to);
  store_aligned<kFrom>(spare);
  copy_pieces<1>(spare, 1, bytes, to);
}

// Extends the lanes of kLow to twice their size, in kLow and kHigh. Register kZero must be 0.
template <class T, int32_t kLow, int32_t kHigh, int32_t kZero>
TARN_INLINE void widen() {
  asm volatile(
      "ee.vcmp.lt.s%[bits] q%[high], q%[low], q%[zero]\n"
      "ee.vzip.%[bits] q%[low], q%[high]"
      :
      : [bits] "n"(8 * sizeof(T)), [low] "n"(kLow), [high] "n"(kHigh), [zero] "n"(kZero));
}

// Combines register kWith into kTo. Sums saturate, but kernels never overflow them.
template <FoldOp kOp, class T, int32_t kTo, int32_t kWith>
TARN_INLINE void apply() {
#define TARN_APPLY(name) \
  asm volatile(name "%0 q%1, q%1, q%2" : : "n"(8 * sizeof(T)), "n"(kTo), "n"(kWith))
  if constexpr (kOp == FoldOp::kMax) TARN_APPLY("ee.vmax.s");
  if constexpr (kOp == FoldOp::kMin) TARN_APPLY("ee.vmin.s");
  if constexpr (kOp == FoldOp::kSum) TARN_APPLY("ee.vadds.s");
#undef TARN_APPLY
}

// One half of QACC is five words, which hold the lanes for elements of type T end to end.
template <class T, int32_t kStride, bool kMerge, class Sum>
TARN_INLINE void unpack_half(const uint8_t* half, Sum* sums) {
  constexpr int32_t kBits = 20 * sizeof(T);
  constexpr int32_t kSpare = max(32 - kBits, int32_t{0});
  uint32_t words[5];
  TARN_UNROLL for (int32_t i = 0; i < 5; ++i) words[i] = word::load_aligned<uint32_t>(half, i);
  TARN_UNROLL for (int32_t lane = 0; lane < 160 / kBits; ++lane) {
    // The 32 bits that end at the lane's top, or for a 40-bit lane start at its bottom.
    const int32_t top = lane * kBits + 32 - kSpare;
    const int32_t index = (top - 1) / 32;
    const int32_t left = -top & 31;
    uint32_t bits = words[index] << left;
    if (left > kSpare) bits |= words[index - 1] >> (32 - left);
    auto* const at = reinterpret_cast<uint8_t*>(sums + lane * kStride);
    const int32_t so_far = kMerge ? word::load_aligned<Sum>(at) : 0;
    word::store_aligned(
        at, 0, static_cast<Sum>(wrapping_add(so_far, static_cast<int32_t>(bits) >> kSpare)));
  }
}

// Stores or adds QACC's lanes to every kStride-th of `sums`: the first half of them, or `all`. No
// instruction moves them to a register whole, so they go through `image`, four aligned vectors.
template <class T, int32_t kStride, bool kMerge, class Sum>
TARN_INLINE void unpack_qacc(uint8_t* image, bool all, Sum* sums) {
  asm volatile(
      "ee.st.qacc_l.l.128.ip %[to], 16\n"
      "ee.st.qacc_l.h.32.ip %[to], 16\n"
      "ee.st.qacc_h.l.128.ip %[to], 16\n"
      "ee.st.qacc_h.h.32.ip %[to], -48"
      : [to] "+r"(image), "+r"(sums)
      :
      : "memory");
  unpack_half<T, kStride, kMerge>(image, sums);
  if (all) unpack_half<T, kStride, kMerge>(image + 32, sums + 8 / sizeof(T) * kStride);
}

}  // namespace tarn::pie

#endif  // TARN_HAS_PIE
