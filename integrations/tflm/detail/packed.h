// What preparing a pool or a reduction chose, in the 28 or 44 bytes that TFLM's arena can spare.
// Geometry is left out, since the tensors' shapes give it back cheaply. Nothing here needs TFLM.
//
// One list of fields serves for packing and unpacking. It names every member of the kernel's
// parameters, so that a new one stops the build until it has a place here.
#pragma once

#include "tarn/kernels/pooling/pool_method.h"
#include "tarn/kernels/pooling/reduce.h"

namespace tarn::tflm {

// Enough for all but the scales and zero points, which most pools don't use, and enough for all.
constexpr int32_t kWordsWithoutScales = 7;
constexpr int32_t kWordsWithScales = 11;

// Micro-kernels have static storage, so they lie near any other constant that holds an address.
constexpr int32_t kDistanceBits = 24;
TARN_INLINE intptr_t origin() { return reinterpret_cast<intptr_t>(&kNoMicroKernel); }

class Packer {
 public:
  explicit Packer(Span<uint32_t> words) : words_(words) {
    for (uint32_t& word : words) word = 0;
  }

  template <class T>
  void natural(const T& value, int32_t bits) {
    put(static_cast<int64_t>(value), 0, bits);
  }
  void integer(int32_t value, int32_t bits) { put(value, -(int64_t{1} << (bits - 1)), bits); }
  void real(float value) { natural(bit_cast<uint32_t>(value), 32); }

  // An integer's limit is in the low half of the word. That of a float is in the high half.
  void limit(int32_t value, bool is_float) {
    fits_ = fits_ && (!is_float || (value & 0xFFFF) == 0);
    integer(is_float ? value >> 16 : value, 16);
  }

  void micro_kernel(const void* pointer) {
    const auto address = reinterpret_cast<intptr_t>(pointer);
    const int64_t distance = address == 0 ? 0 : int64_t{address} - origin();
    fits_ = fits_ && distance % 4 == 0;
    put(distance / 4, -(int64_t{1} << (kDistanceBits - 1)), kDistanceBits);
  }

  bool fits() const { return fits_; }

 private:
  TARN_NOINLINE void put(int64_t value, int64_t least, int32_t bits) {
    const int64_t values = int64_t{1} << bits;
    fits_ = fits_ && value >= least && value < least + values && at_ + bits <= 32 * words_.size;
    if (!fits_) return;
    const uint64_t field = static_cast<uint64_t>(value & (values - 1)) << at_ % 32;
    words_[at_ / 32] |= static_cast<uint32_t>(field);
    if (at_ % 32 + bits > 32) words_[at_ / 32 + 1] |= static_cast<uint32_t>(field >> 32);
    at_ += bits;
  }

  Span<uint32_t> words_;
  int32_t at_ = 0;
  bool fits_ = true;
};

// Inlined, so that every position is a constant and a field costs a few instructions.
class Unpacker {
 public:
  explicit Unpacker(const uint32_t* words) : words_(words) {}

  template <class T>
  TARN_INLINE void natural(T& value, int32_t bits) {
    value = static_cast<T>(take(bits) >> (32 - bits));
  }
  TARN_INLINE void integer(int32_t& value, int32_t bits) {
    value = static_cast<int32_t>(take(bits)) >> (32 - bits);
  }
  TARN_INLINE void real(float& value) { value = bit_cast<float>(take(32)); }

  TARN_INLINE void limit(int32_t& value, bool is_float) {
    integer(value, 16);
    if (is_float) value *= 1 << 16;
  }

  template <class MicroKernel>
  TARN_INLINE void micro_kernel(const MicroKernel*& pointer) {
    int32_t distance = 0;
    integer(distance, kDistanceBits);
    pointer =
        distance == 0 ? nullptr : reinterpret_cast<const MicroKernel*>(origin() + 4 * distance);
  }

 private:
  // The next field, at the top of the result.
  TARN_INLINE uint32_t take(int32_t bits) {
    uint32_t field = words_[at_ / 32] >> at_ % 32;
    if (at_ % 32 + bits > 32) field |= words_[at_ / 32 + 1] << (32 - at_ % 32);
    at_ += bits;
    return field << (32 - bits);
  }

  const uint32_t* words_;
  int32_t at_ = 0;
};

// It comes last, because its length varies.
template <class Io>
TARN_INLINE void visit_fields(Io& io, Reducer& reducer, const MapLoop* finish) {
  auto& [kind, finish_op, finishes, is_mean, offset_once, unused, input, output, ratio, limits] =
      reducer;
  io.natural(kind.op, 3);
  io.natural(kind.element, 4);
  io.natural(kind.total, 4);
  io.natural(finish_op, 4);
  finishes = finish != nullptr;
  io.natural(is_mean, 1);
  io.natural(offset_once, 1);
  io.limit(limits.low, kind.element == Lane::kF32);
  io.limit(limits.high, kind.element == Lane::kF32);
  if (kind.element == Lane::kF32 || finish_op == MapOp::kClamp || finish_op == MapOp::kDivide) {
    return;
  }
  io.real(input.scale);
  io.real(output.scale);
  io.integer(input.zero_point, 16);
  io.integer(output.zero_point, 16);
  io.natural(ratio.value, 31);
  io.integer(ratio.shift, 10);
}

template <class Io>
TARN_INLINE void visit_fields(Io& io, Extent& block, int32_t bits) {
  io.natural(block.rows, bits);
  io.natural(block.columns, bits);
  io.natural(block.channels, bits);
}

// All but the window and the channels.
template <class Io>
TARN_INLINE void visit_fields(Io& io, PoolParams& params, PoolMicroKernels& micro_kernels) {
  static_assert(sizeof micro_kernels == 4 * sizeof(void*));
  auto& [reducer, window, channels, block, scratch_bytes, levels, running, at_once, unused] =
      params;
  io.micro_kernel(micro_kernels.reduce);
  io.micro_kernel(micro_kernels.finish);
  io.micro_kernel(micro_kernels.combine);
  io.micro_kernel(micro_kernels.finish_each);
  visit_fields(io, block, 16);
  io.natural(scratch_bytes, 16);
  io.natural(levels, 4);
  io.natural(running, 1);
  io.natural(at_once, 1);
  visit_fields(io, reducer, micro_kernels.finish);
}

// All but the shape.
template <class Io>
TARN_INLINE void visit_fields(Io& io, ReduceParams& params, ReduceMicroKernels& micro_kernels) {
  static_assert(sizeof micro_kernels == 4 * sizeof(void*));
  auto& [reducer, shape, block, line_bytes, scratch_bytes, partial, unused] = params;
  io.micro_kernel(micro_kernels.reduce);
  io.micro_kernel(micro_kernels.finish);
  io.micro_kernel(micro_kernels.to_partials);
  io.micro_kernel(micro_kernels.from_partials);
  visit_fields(io, block, 13);
  io.natural(line_bytes, 13);
  io.natural(scratch_bytes, 14);
  io.natural(partial, 4);
  visit_fields(io, reducer, micro_kernels.finish);
}

// False if some field is too large, or the words are too few.
template <class Params, class MicroKernels>
bool pack(Params& params, MicroKernels& micro_kernels, Span<uint32_t> words) {
  Packer packer(words);
  visit_fields(packer, params, micro_kernels);
  return packer.fits();
}

// Leaves the geometry as it is.
template <class Params, class MicroKernels>
TARN_INLINE void unpack(const uint32_t* words, Params* params, MicroKernels* micro_kernels) {
  Unpacker unpacker(words);
  visit_fields(unpacker, *params, *micro_kernels);
}

}  // namespace tarn::tflm
